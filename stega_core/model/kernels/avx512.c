/* The forward pass for AVX-512 with VNNI. */
#include "kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

int stega_supports_avx512(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
}

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,prefer-vector-width=512")
#endif

#define FORWARD stega_forward_avx512
#define TILE 10

/* In assembly because GCC 12 copies the sum to another register around the intrinsic. */
#define MULTIPLY_ADD(sum, a, b) __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))

static inline __attribute__((always_inline)) void tile(const void *panel, int wide,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    __m512i left[TILE], right[TILE];
#pragma GCC unroll 10
    for (int t = 0; t < count; t++) left[t] = right[t] = _mm512_setzero_si512();
    const __m256i *line = panel;
    int widely = count <= 8 && likes_many_pages();
    for (int k = 0; k < pairs; k++, line += wide ? 4 : 2, inputs += 2) {
        if (!wide) fetch_ahead(line, widely);
        __m512i a = wide ? _mm512_loadu_si512(line) : _mm512_cvtepi8_epi16(_mm256_loadu_si256(line));
        __m512i b = wide ? _mm512_loadu_si512(line + 2) : _mm512_cvtepi8_epi16(_mm256_loadu_si256(line + 1));
#pragma GCC unroll 10
        for (int t = 0; t < count; t++) {
            __m512i pair = _mm512_set1_epi32(pair_at(inputs + t * stride));
            MULTIPLY_ADD(left[t], a, pair);
            MULTIPLY_ADD(right[t], b, pair);
        }
    }
#pragma GCC unroll 10
    for (int t = 0; t < count; t++) {
        _mm512_storeu_si512(sums[t], left[t]);
        _mm512_storeu_si512(sums[t] + 16, right[t]);
    }
}

#include "forward.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#else
int stega_supports_avx512(void) { return 0; }
#endif
