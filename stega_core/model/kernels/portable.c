/* The forward pass in plain C, for any CPU. Each output's weights lie in a row, because a plain
 * dot product is the one form that every compiler turns into its best vector instructions. */
#include "kernels.h"

int stega_supports_portable(void) { return 1; }

#define FORWARD stega_forward_portable
#define TILE 4
#define GROUP SPAN
#define ROWS 2

static inline __attribute__((always_inline)) void tile(const void *panel, int wide, Share next,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    if (wide) {
        int32_t totals[TILE][PANEL] = {{0}};
        for (int k = 0; k < pairs; k++) {
            const int16_t *line = (const int16_t *)panel + (size_t)k * 2 * PANEL;
            for (int n = 0; n < PANEL; n++)
#pragma GCC unroll 4
                for (int t = 0; t < count; t++)
                    totals[t][n] += line[2 * n] * inputs[t * stride + 2 * k] +
                                    line[2 * n + 1] * inputs[t * stride + 2 * k + 1];
        }
        memcpy(sums, totals, count * sizeof totals[0]);
        return;
    }
    int columns = 2 * pairs;
    for (int n = 0; n < PANEL; n += ROWS) {
        const int8_t *rows = (const int8_t *)panel + n * columns;
        int32_t totals[ROWS * TILE] = {0};
        if (count == 1) fetch_lines_ahead(rows, ROWS * columns / LINE, 2 * NEAR);
        for (int k = 0; k < columns; k++)
#pragma GCC unroll 16
            for (int i = 0; i < ROWS * count; i++)
                totals[i] += (int16_t)rows[i % ROWS * columns + k] * inputs[i / ROWS * stride + k];
#pragma GCC unroll 16
        for (int i = 0; i < ROWS * count; i++) sums[i / ROWS][n + i % ROWS] = totals[i];
    }
}

#include "forward.h"
