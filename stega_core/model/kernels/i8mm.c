/* The forward pass for Arm's matrix instructions: Apple's M2 and later, Graviton 3 and later. */
#include "kernels.h"

#if defined(__aarch64__) && (defined(__clang__) || __GNUC__ >= 10)
#include "arm.h"

int stega_supports_i8mm(void) { return HAS_I8MM; }

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("i8mm"))), apply_to = function)
#elif !defined(__ARM_FEATURE_MATMUL_INT8)
#pragma GCC target("arch=armv8.2-a+i8mm")
#endif

#define FORWARD stega_forward_i8mm
#define TILE 6
#define GROUP 8
#define ARRANGE split_in_bytes

/* A vector of weights is eight inputs of two outputs. With a token's high and low bytes for the
 * other matrix, the product is both outputs' high sums, and then their low sums. */
static inline __attribute__((always_inline)) void tile(const void *panel, int wide, Share next,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    if (wide) {
        widening_tile(panel, wide, next, inputs, stride, pairs, count, sums);
        return;
    }
    int vectors = count == 1 ? 16 : count <= 3 ? 8 : 4, distance = lookahead();
    for (int first = 0; first < 16; first += vectors) {
        int32x4_t totals[TILE][16];
#pragma GCC unroll 24
        for (int i = 0; i < count * vectors; i++) totals[i / vectors][i % vectors] = vdupq_n_s32(0);
        const int8_t *line = (const int8_t *)panel + 16 * first;
        for (int k = 0; k < pairs / 4; k++, line += 8 * PANEL) {
            if (count == 1) fetch_lines_ahead(line, 4, distance);
            else fetch_share(&next, vectors / 2);
#pragma GCC unroll 4
            for (int start = 0; start < vectors; start += 4) {
                int8x16_t weights[4];
#pragma GCC unroll 4
                for (int v = 0; v < 4; v++) weights[v] = vld1q_s8(line + 16 * (start + v));
#pragma GCC unroll 6
                for (int t = 0; t < count; t++) {
                    int16x8_t x = vld1q_s16(inputs + t * stride + 8 * k);
#pragma GCC unroll 4
                    for (int v = 0; v < 4; v++) /* In assembly for dotprod.c's reason. */
                        __asm__ volatile("smmla %0.4s, %1.16b, %2.16b"
                                         : "+w"(totals[t][start + v]) : "w"(x), "w"(weights[v]));
                }
            }
        }
#pragma GCC unroll 12
        for (int i = 0; i < count * vectors; i += 2) {
            int t = i / vectors, v = i % vectors;
            int32x4_t a = totals[t][v], b = totals[t][v + 1];
            vst1q_s32(sums[t] + 2 * (first + v), joined(vcombine_s32(vget_low_s32(a), vget_low_s32(b)),
                                                        vcombine_s32(vget_high_s32(a), vget_high_s32(b))));
        }
    }
    add_rest(panel, GROUP, 8, inputs, stride, 2 * pairs, count, sums);
}

#include "forward.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#else
int stega_supports_i8mm(void) { return 0; }
#endif
