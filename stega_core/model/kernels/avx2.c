/* The forward pass for AVX2. vpmaddwd on 16-bit inputs never saturates, unlike vpmaddubsw. */
#include "kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

int stega_supports_avx2(void) { return __builtin_cpu_supports("avx2") != 0; }

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif

#define FORWARD stega_forward_avx2
#define TILE 6

/* Eight outputs a vector. Sixteen registers hold a whole panel's sums for two inputs, and half a
 * panel's for more. */
static inline __attribute__((always_inline)) void tile(const void *panel, int wide, Share next,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    int vectors = count <= 2 ? 4 : 2, distance = lookahead();
    for (int first = 0; first < 4; first += vectors) {
        __m256i totals[TILE][4];
#pragma GCC unroll 24
        for (int i = 0; i < count * vectors; i++) totals[i / vectors][i % vectors] = _mm256_setzero_si256();
        for (int turn = 0; turn < pairs; turn++) {
            size_t k = wide || count > 2 ? turn : line_at(panel, pairs, turn, distance);
            if (!wide && count > 2) fetch_share(&next, 1);
            const __m128i *line = (const __m128i *)panel + (4 * k + first) * (wide ? 2 : 1);
            __m256i weights[4];
#pragma GCC unroll 4
            for (int v = 0; v < vectors; v++)
                weights[v] = wide ? _mm256_loadu_si256((const __m256i *)line + v)
                                  : _mm256_cvtepi8_epi16(_mm_loadu_si128(line + v));
#pragma GCC unroll 6
            for (int t = 0; t < count; t++) {
                __m256i pair = _mm256_set1_epi32(pair_at(inputs + t * stride + 2 * k));
#pragma GCC unroll 4
                for (int v = 0; v < vectors; v++) {
                    /* In assembly because GCC 12 copies each sum around the intrinsic. */
                    __m256i product = _mm256_madd_epi16(weights[v], pair);
                    __asm__("vpaddd %1, %0, %0" : "+x"(totals[t][v]) : "x"(product));
                }
            }
        }
#pragma GCC unroll 24
        for (int i = 0; i < count * vectors; i++)
            _mm256_storeu_si256((__m256i *)sums[i / vectors] + first + i % vectors, totals[i / vectors][i % vectors]);
    }
}

#include "forward.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#else
int stega_supports_avx2(void) { return 0; }
#endif
