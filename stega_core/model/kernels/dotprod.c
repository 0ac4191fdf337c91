/* The forward pass for Arm's dot-product instructions: Apple's M1, Graviton 2, Raspberry Pi 5. */
#include "kernels.h"

#if defined(__aarch64__)
#include "arm.h"

int stega_supports_dotprod(void) { return HAS_DOTPROD; }

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("dotprod"))), apply_to = function)
#elif !defined(__ARM_FEATURE_DOTPROD)
#pragma GCC target("arch=armv8.2-a+dotprod")
#endif

#define FORWARD stega_forward_dotprod
#define TILE 3
#define GROUP 4
#define ARRANGE split_in_bytes

/* In assembly because clang before 16 hides the intrinsic unless the whole build has the feature. */
#define DOT(sum, weights, x, lane) \
    __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[" #lane "]" : "+w"(sum) : "w"(weights), "w"(x))

/* A vector of weights is four inputs of four outputs. */
static inline __attribute__((always_inline)) void tile(const void *panel, int wide, Share next,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    if (wide) {
        widening_tile(panel, wide, next, inputs, stride, pairs, count, sums);
        return;
    }
    int vectors = count == 1 ? 8 : 4, distance = lookahead();
    for (int first = 0; first < 8; first += vectors) {
        int32x4_t high[TILE][8], low[TILE][8];
#pragma GCC unroll 12
        for (int i = 0; i < count * vectors; i++)
            high[i / vectors][i % vectors] = low[i / vectors][i % vectors] = vdupq_n_s32(0);
        const int8_t *line = (const int8_t *)panel + 16 * first;
        for (int k = 0; k < pairs / 4; k++, line += 8 * PANEL) {
            if (count == 1) fetch_lines_ahead(line, 4, distance);
            else fetch_share(&next, 4);
            int16x8_t x[TILE];
#pragma GCC unroll 3
            for (int t = 0; t < count; t++) x[t] = vld1q_s16(inputs + t * stride + 8 * k);
#pragma GCC unroll 8
            for (int v = 0; v < vectors; v++) {
                int8x16_t weights = vld1q_s8(line + 16 * v);
#pragma GCC unroll 3
                for (int t = 0; t < count; t++) {
                    DOT(high[t][v], weights, x[t], 0);
                    DOT(low[t][v], weights, x[t], 2);
                }
            }
#pragma GCC unroll 8
            for (int v = 0; v < vectors; v++) {
                int8x16_t weights = vld1q_s8(line + 4 * PANEL + 16 * v);
#pragma GCC unroll 3
                for (int t = 0; t < count; t++) {
                    DOT(high[t][v], weights, x[t], 1);
                    DOT(low[t][v], weights, x[t], 3);
                }
            }
        }
#pragma GCC unroll 12
        for (int i = 0; i < count * vectors; i++) {
            int t = i / vectors, v = i % vectors;
            vst1q_s32(sums[t] + 4 * (first + v), joined(high[t][v], low[t][v]));
        }
    }
    add_rest(panel, GROUP, 8, inputs, stride, 2 * pairs, count, sums);
}

#include "forward.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#else
int stega_supports_dotprod(void) { return 0; }
#endif
