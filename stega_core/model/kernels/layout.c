/* The memory layouts that native.py sets up. */
#include "kernels.h"

/* Copies a row-major matrix into zeroed panels. */
void stega_pack(const int8_t *matrix, int rows, int columns, int8_t *panels) {
    size_t padded = (size_t)(columns + 1) / 2 * 2;
    for (int n = 0; n < rows; n++) {
        const int8_t *row = matrix + (size_t)n * columns;
        int8_t *lane = panels + (size_t)(n / PANEL) * PANEL * padded + n % PANEL * 2;
        for (int k = 0; k + 1 < columns; k += 2) memcpy(lane + (size_t)k * PANEL, row + k, 2);
        if (columns % 2) lane[(size_t)(columns - 1) * PANEL] = row[columns - 1];
    }
}

/* The bytes at the start of a cache that hold its first `length` positions. */
size_t stega_cache_bytes(const Network *net, int length) {
    size_t blocks = (size_t)(length + PANEL - 1) / PANEL;
    return blocks * net->layer_count * net->kv_heads * entry_bytes(net);
}
