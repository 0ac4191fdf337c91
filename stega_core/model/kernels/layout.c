/* The memory layouts that native.py sets up. */
#include "kernels.h"

int stega_lookahead = NEAR;

static inline __attribute__((always_inline)) void pack(const int8_t *matrix, int rows, int columns,
                                                       int8_t *panels, int group) {
    int padded = columns + columns % 2;
    for (int n = 0; n < rows; n++) {
        const int8_t *row = matrix + (size_t)n * columns;
        int8_t *panel = panels + (size_t)(n / PANEL) * PANEL * padded;
        int k = 0;
        for (; k + group <= columns; k += group)
            memcpy(panel + (size_t)k * PANEL + n % PANEL * group, row + k, group);
        if (k < columns) memcpy(panel + place_in_panel(group, padded, n % PANEL, k), row + k, columns - k);
    }
}

/* Copies a row-major matrix into zeroed panels. */
void stega_pack(const int8_t *matrix, int rows, int columns, int8_t *panels) {
    pack(matrix, rows, columns, panels, 2);
}

/* The same for a back end with any GROUP. A copy of a constant size is one instruction. */
void stega_pack_groups(const int8_t *matrix, int rows, int columns, int8_t *panels, int group) {
    if (group == 2) stega_pack(matrix, rows, columns, panels);
    else if (group == 4) pack(matrix, rows, columns, panels, 4);
    else if (group == 8) pack(matrix, rows, columns, panels, 8);
    else pack(matrix, rows, columns, panels, group);
}

/* The bytes at the start of a cache that hold its first `length` positions. */
size_t stega_cache_bytes(const Network *net, int length) {
    size_t blocks = (size_t)(length + PANEL - 1) / PANEL;
    return blocks * net->layer_count * net->kv_heads * entry_bytes(net);
}
