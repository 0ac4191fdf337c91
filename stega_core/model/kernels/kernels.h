/* What the kernels share with each other and, through ctypes, with native.py. */
#ifndef STEGA_KERNELS_H
#define STEGA_KERNELS_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "fetch.h"

#if defined(__FAST_MATH__)
#error "The forward pass needs IEEE arithmetic."
#endif

/* As in arithmetic.py. */
#define CONTEXT 4096
#define ACTIVATION_MAX 8191
#define NORM_MAX 131071
#define QUERY_KEY_MAX 4095
#define VALUE_MAX 2047
#define ATTENTION_MAX 32767
#define SOFTMAX_UNIT 0x1p19f
#define MAX_HEAD_SIZE 128
#define SMALLEST_PEAK 0x1p-30f
#define LOG2_E 1.4426950408889634f
#define EXP2_LIMIT 40.0f

/* Weights, keys and values all lie in panels: PANEL outputs side by side, two inputs at a time.
 * Input k of output n is at [k / 2][n][k % 2], so a product reads whole cache lines. */
#define PANEL 32

/* The most inputs summed in 32 bits: 2048 * 127 * ACTIVATION_MAX < 2^31. Attention's sums are
 * bounded by MAX_HEAD_SIZE * QUERY_KEY_MAX^2 and PANEL * ATTENTION_MAX * VALUE_MAX, both < 2^31. */
#define SPAN 2048

/* A back end may keep its weights in groups of more than two inputs, the last of which may be short.
 * This is where input k of output n then lies. */
static inline size_t place_in_panel(int group, int columns, int n, int k) {
    int start = k - k % group, width = columns - start < group ? columns - start : group;
    return (size_t)start * PANEL + n * width + k % group;
}

/* For a back end that takes `depth` inputs at a time: adds those that are left over. */
static inline void add_rest(const int8_t *panel, int group, int depth, const int16_t *inputs,
                            size_t stride, int columns, int count, int32_t (*sums)[PANEL]) {
    for (int k = columns / depth * depth; k < columns; k++)
        for (int t = 0; t < count; t++)
            for (int n = 0; n < PANEL; n++)
                sums[t][n] += panel[place_in_panel(group, columns, n, k)] * inputs[t * stride + k];
}

static inline int32_t pair_at(const int16_t *inputs) {
    int32_t pair;
    memcpy(&pair, inputs, sizeof pair);
    return pair;
}

typedef struct {
    int rows, columns; /* Padded with zeros to multiples of PANEL and 2. */
    const int8_t *panels;
    const float *scales;
} Matrix;

typedef struct {
    const float *attention_norm, *mlp_norm;
    const float *qkv_bias, *query_norm, *key_norm; /* Each is NULL in a family that lacks it. */
    Matrix qkv, out, up, down;
} Layer;

typedef struct {
    int hidden, inner, heads, kv_heads, head_size, layer_count;
    float epsilon, score_scale;
    const float *rotary, *norm;
    Matrix embedding, head;
    const Layer *layers;
} Network;

/* One token of a batch. */
typedef struct {
    char *cache;
    int token, position, wanted;
} Slot;

/* A cache is blocks of PANEL positions. A block has, for each layer and kv head, an entry:
 * key scales, value scales, one panel of keys, and enough panels for the values. */
static inline size_t entry_bytes(const Network *net) {
    int padded = (net->head_size + PANEL - 1) / PANEL * PANEL;
    return PANEL * (2 * sizeof(float) + (size_t)(net->head_size + padded) * sizeof(int16_t));
}

typedef struct Pool Pool;
typedef void Task(void *context, int item);

/* Calls task(context, i) for each i in [0, count), on all threads, and returns when all are done. */
void stega_parallel(Pool *pool, Task *task, void *context, int count);

#endif
