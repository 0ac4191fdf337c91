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
#define TILE VECTOR_TILE
#define tile vector_tile

#include "avx512.h"
#include "forward.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#else
int stega_supports_avx512(void) { return 0; }
#endif
