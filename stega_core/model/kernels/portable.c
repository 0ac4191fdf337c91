/* The forward pass in plain C, for Arm and every other CPU. The compiler vectorises it. */
#include "kernels.h"

int stega_supports_portable(void) { return 1; }

#define FORWARD stega_forward_portable
#define TILE 3

static inline __attribute__((always_inline)) void tile(const void *panel, int wide,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    int32_t totals[TILE][PANEL] = {{0}};
    for (int k = 0; k < pairs; k++) {
        const int8_t *narrow_line = (const int8_t *)panel + (size_t)k * 2 * PANEL;
        const int16_t *wide_line = (const int16_t *)panel + (size_t)k * 2 * PANEL;
        for (int n = 0; n < PANEL; n++) {
            int16_t even = wide ? wide_line[2 * n] : narrow_line[2 * n];
            int16_t odd = wide ? wide_line[2 * n + 1] : narrow_line[2 * n + 1];
#pragma GCC unroll 3
            for (int t = 0; t < count; t++)
                totals[t][n] += even * inputs[t * stride + 2 * k] + odd * inputs[t * stride + 2 * k + 1];
        }
    }
    memcpy(sums, totals, count * sizeof totals[0]);
}

#include "forward.h"
