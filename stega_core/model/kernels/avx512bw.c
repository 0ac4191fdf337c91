/* The forward pass for AVX-512 without VNNI. */
#include "kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

int stega_supports_avx512bw(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl");
}

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl,prefer-vector-width=512")
#endif

#define FORWARD stega_forward_avx512bw
#define TILE VECTOR_TILE
#define tile vector_tile

/* In assembly because GCC 12 copies the sum to another register around the intrinsic. */
#define MULTIPLY_ADD(sum, a, b) __asm__("vpaddd %1, %0, %0" : "+v"(sum) : "v"(_mm512_madd_epi16(a, b)))

#include "avx512.h"
#include "forward.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#else
int stega_supports_avx512bw(void) { return 0; }
#endif
