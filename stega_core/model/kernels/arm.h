/* What the Arm kernels share: the product by widening multiplies, which every Arm CPU has. */
#include <arm_neon.h>

#if defined(__APPLE__)
#include <sys/sysctl.h>

static inline int has_feature(const char *name) {
    int present = 0;
    size_t size = sizeof present;
    return sysctlbyname(name, &present, &size, NULL, 0) == 0 && present;
}
#define HAS_DOTPROD has_feature("hw.optional.arm.FEAT_DotProd")
#define HAS_I8MM has_feature("hw.optional.arm.FEAT_I8MM")
#elif defined(__linux__)
#include <sys/auxv.h>

/* HWCAP_ASIMDDP and HWCAP2_I8MM, which older headers lack. */
#define HAS_DOTPROD (getauxval(AT_HWCAP) >> 20 & 1)
#define HAS_I8MM (getauxval(AT_HWCAP2) >> 13 & 1)
#else
#define HAS_DOTPROD 0
#define HAS_I8MM 0
#endif

#define WIDENED 5 /* The most inputs in a widening tile. */

/* Adds one input of each token, which is at `lane` in `x`, times eight outputs' weights. In
 * assembly because compilers would otherwise copy the lane, and spill the sums. */
#define ADD_LANE(first, weights, lane) \
    _Pragma("GCC unroll 5") for (int t = 0; t < count; t++) \
        __asm__ volatile("smlal %0.4s, %2.4h, %3.h[" #lane "]\n\tsmlal2 %1.4s, %2.8h, %3.h[" #lane "]" \
                         : "+&w"(totals[t][first]), "+&w"(totals[t][first + 1]) : "w"(weights), "x"(x[t]))

/* The same for a pair of inputs and the sixteen outputs at `line`, which moves on. */
#define ADD_PAIR(even, odd) \
    do { \
        if (wide) { \
            int16x8x2_t low = vld2q_s16((const int16_t *)line), high = vld2q_s16((const int16_t *)line + 16); \
            ADD_LANE(0, low.val[0], even); \
            ADD_LANE(2, high.val[0], even); \
            ADD_LANE(0, low.val[1], odd); \
            ADD_LANE(2, high.val[1], odd); \
        } else { \
            int8x16x2_t both = vld2q_s8(line); \
            ADD_LANE(0, vmovl_s8(vget_low_s8(both.val[0])), even); \
            ADD_LANE(2, vmovl_high_s8(both.val[0]), even); \
            ADD_LANE(0, vmovl_s8(vget_low_s8(both.val[1])), odd); \
            ADD_LANE(2, vmovl_high_s8(both.val[1]), odd); \
        } \
        line += wide ? 4 * PANEL : 2 * PANEL; \
    } while (0)

static inline __attribute__((always_inline)) void widening_tile(const void *panel, int wide, Share next,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    int distance = lookahead();
    for (int first = 0; first < PANEL; first += 16) {
        int32x4_t totals[WIDENED][4];
        int16x8_t x[WIDENED];
#pragma GCC unroll 20
        for (int i = 0; i < count * 4; i++) totals[i / 4][i % 4] = vdupq_n_s32(0);
        const int8_t *line = (const int8_t *)panel + first * (wide ? 4 : 2);
        for (int k = 0; k + 4 <= pairs; k += 4) {
            if (!wide && count == 1) fetch_lines_ahead(line, 4, distance);
            else if (!wide) fetch_share(&next, 4);
#pragma GCC unroll 5
            for (int t = 0; t < count; t++) x[t] = vld1q_s16(inputs + t * stride + 2 * k);
            ADD_PAIR(0, 1);
            ADD_PAIR(2, 3);
            ADD_PAIR(4, 5);
            ADD_PAIR(6, 7);
        }
        for (int k = pairs / 4 * 4; k < pairs; k++) {
#pragma GCC unroll 5
            for (int t = 0; t < count; t++)
                x[t] = vreinterpretq_s16_s32(vdupq_n_s32(pair_at(inputs + t * stride + 2 * k)));
            ADD_PAIR(0, 1);
        }
#pragma GCC unroll 20
        for (int i = 0; i < count * 4; i++) vst1q_s32(sums[i / 4] + first + i % 4 * 4, totals[i / 4][i % 4]);
    }
}

/* The dot-product and matrix instructions multiply bytes. So each whole eight inputs x become
 * eight bytes x >> 7 and then eight bytes x & 127, and a sum is 128 * high + low. */
static inline void split_in_bytes(int16_t *inputs, int columns) {
    for (int k = 0; k + 8 <= columns; k += 8) {
        int16x8_t x = vld1q_s16(inputs + k);
        int8x16_t bytes = vcombine_s8(vshrn_n_s16(x, 7), vand_s8(vmovn_s16(x), vdup_n_s8(127)));
        vst1q_s16(inputs + k, vreinterpretq_s16_s8(bytes));
    }
}

/* 128 * high may wrap around, and adding low then wraps it back. */
static inline int32x4_t joined(int32x4_t high, int32x4_t low) {
    return vreinterpretq_s32_u32(vmlaq_n_u32(vreinterpretq_u32_s32(low), vreinterpretq_u32_s32(high), 128));
}
