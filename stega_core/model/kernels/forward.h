/* The forward pass, compiled once for each instruction set.
 *
 * The including file defines FORWARD, the entry point's name, and the inner product:
 *
 *   tile(panel, wide, next, inputs, stride, pairs, count, sums)
 *
 * multiplies a panel of int8 (or, if `wide`, int16) by `count` <= TILE vectors of 2 * `pairs` int16
 * that lie `stride` apart. `wide` and `count` are constants, so that the sums stay in registers.
 * `next` is its share of the next int8 panel to fetch.
 *
 * It may also define GROUP, if it wants its int8 panels in groups of more than two inputs, and
 * ARRANGE(inputs, columns), which rewrites their inputs in place. */

#ifndef GROUP
#define GROUP 2
#endif
#ifndef ARRANGE
#define ARRANGE(inputs, columns)
#endif

#define TILE_CASE(wide, count) \
    case count: if (count <= TILE) tile(panel, wide, next, inputs, stride, pairs, count <= TILE ? count : TILE, sums); break;

/* Between two tokens' inputs. A constant spares a tile a register for each, and an odd number of
 * cache lines puts them in different cache sets. */
#define INPUT_STRIDE (SPAN + 32)

static void weight_product(const int8_t *panel, Share next, const int16_t *inputs, int pairs,
                           int count, int32_t (*sums)[PANEL]) {
    const size_t stride = INPUT_STRIDE;
    switch (count) {
        TILE_CASE(0, 1) TILE_CASE(0, 2) TILE_CASE(0, 3) TILE_CASE(0, 4) TILE_CASE(0, 5)
        TILE_CASE(0, 6) TILE_CASE(0, 7) TILE_CASE(0, 8) TILE_CASE(0, 9) TILE_CASE(0, 10)
        TILE_CASE(0, 11) TILE_CASE(0, 12) TILE_CASE(0, 13) TILE_CASE(0, 14) TILE_CASE(0, 15)
        TILE_CASE(0, 16)
    }
}

static void cache_product(const int16_t *panel, const int16_t *inputs, size_t stride, int pairs,
                          int count, int32_t (*sums)[PANEL]) {
    const Share next = {0};
    switch (count) { TILE_CASE(1, 1) TILE_CASE(1, 2) TILE_CASE(1, 3) }
}

#include "elementwise.h"
#include "attention.h"

/* A batch on its way through the network. Each buffer has a row for each token. */
typedef struct {
    const Network *net;
    const Slot *slots;
    int count, layer;
    size_t stride;           /* Of these three. */
    float *residual, *wide, *mixed;
    int16_t *integers;       /* The next product's input, span by span, */
    float *scales;           /* and its scale. */
    const float *gain;
    const Matrix *matrix;
    float *target;
    size_t target_stride;
} Pass;

static inline int16_t *inputs_at(const Pass *pass, int t, int start) {
    return pass->integers + ((size_t)(start / SPAN) * pass->count + t) * INPUT_STRIDE;
}

static void panel_task(void *context, int panel) {
    const Pass *pass = context;
    const Matrix *matrix = pass->matrix;
    const int8_t *weights = matrix->panels + (size_t)panel * PANEL * matrix->columns;
    const float *restrict row_scales = matrix->scales + panel * PANEL;
    int adds = pass->target == pass->residual, columns = matrix->columns;
    _Alignas(64) int32_t sums[TILE][PANEL];
    _Alignas(64) double totals[TILE][PANEL];
    /* Even tiles: a last tile of one or two tokens would wait on its own additions. */
    int tiles = (pass->count + TILE - 1) / TILE, step = (LINE / 2 + tiles - 1) / tiles;
    for (int done = 0, first = 0, count; done < tiles; done++, first += count) {
        count = (pass->count - first) / (tiles - done);
        for (int start = 0; start < columns; start += SPAN) {
            int span = columns - start < SPAN ? columns - start : SPAN;
            Share next = {weights + (size_t)columns * PANEL + (done * columns + start) * step, step};
            weight_product(weights + (size_t)start * PANEL, next, inputs_at(pass, first, start),
                           span / 2, count, sums);
            for (int t = 0; t < count; t++)
                for (int i = 0; i < PANEL; i++) totals[t][i] = (start ? totals[t][i] : 0) + sums[t][i];
        }
        for (int t = 0; t < count; t++) {
            float *restrict out = pass->target + (first + t) * pass->target_stride + panel * PANEL;
            float scale = pass->scales[first + t];
            for (int i = 0; i < PANEL; i++) {
                float y = (float)totals[t][i] * scale * row_scales[i];
                out[i] = adds ? out[i] + y : y;
            }
        }
    }
}

/* Writes the product to `target`, or adds it if that is the residual stream. */
static void linear(Pool *pool, Pass *pass, const Matrix *matrix, float *target) {
    pass->matrix = matrix;
    pass->target = target;
    stega_parallel(pool, panel_task, pass, matrix->rows / PANEL);
}

static inline void set_input(Pass *pass, int t, const float *x, int count) {
    float peak = peak_of(x, count);
    pass->scales[t] = peak / ACTIVATION_MAX;
    for (int start = 0; start < count; start += SPAN) {
        int span = count - start < SPAN ? count - start : SPAN;
        round_scaled(x + start, span, ACTIVATION_MAX / peak, inputs_at(pass, t, start));
        ARRANGE(inputs_at(pass, t, start), span + span % 2);
    }
}

static void embed_task(void *context, int t) {
    Pass *pass = context;
    const Matrix *matrix = &pass->net->embedding;
    int token = pass->slots[t].token;
    const int8_t *panel = matrix->panels + (size_t)(token / PANEL) * PANEL * matrix->columns;
    float *x = pass->residual + t * pass->stride;
    memset(x, 0, (size_t)(pass->net->hidden + PANEL) * sizeof(float));
    for (int k = 0; k < pass->net->hidden; k++)
        x[k] = panel[place_in_panel(GROUP, matrix->columns, token % PANEL, k)] * matrix->scales[token];
}

static void norm_task(void *context, int t) {
    Pass *pass = context;
    float *normed = pass->mixed + t * pass->stride;
    norm(pass->net, pass->residual + t * pass->stride, pass->net->hidden, pass->gain, normed);
    set_input(pass, t, normed, pass->net->hidden);
}

static void remember_task(void *context, int t) {
    Pass *pass = context;
    const Network *net = pass->net;
    const Layer *layer = net->layers + pass->layer;
    float *qkv = pass->wide + t * pass->stride;
    int size = net->head_size;
    if (layer->qkv_bias)
        for (int i = 0; i < (net->heads + 2 * net->kv_heads) * size; i++) qkv[i] += layer->qkv_bias[i];
    if (layer->query_norm)
        for (int head = 0; head < net->heads + net->kv_heads; head++)
            norm(net, qkv + head * size, size, head < net->heads ? layer->query_norm : layer->key_norm,
                 qkv + head * size);
    for (int head = 0; head < net->kv_heads; head++) {
        float *key = qkv + (net->heads + head) * size;
        remember(net, pass->slots + t, pass->layer, head, key, key + net->kv_heads * size);
    }
}

static void attend_task(void *context, int item) {
    Pass *pass = context;
    const Network *net = pass->net;
    int head = item / pass->count, t = item % pass->count, group = net->heads / net->kv_heads;
    for (int q = 0; q < group; q += QUERIES) {
        size_t at = t * pass->stride + (size_t)(head * group + q) * net->head_size;
        attend(net, pass->slots + t, pass->layer, head, pass->wide + at,
               group - q < QUERIES ? group - q : QUERIES, pass->mixed + at);
    }
}

static void mixed_task(void *context, int t) {
    Pass *pass = context;
    set_input(pass, t, pass->mixed + t * pass->stride, pass->net->heads * pass->net->head_size);
}

static void gate_task(void *context, int t) {
    Pass *pass = context;
    float *gate = pass->wide + t * pass->stride;
    gate_in_place(gate, gate + pass->net->inner, pass->net->inner);
    set_input(pass, t, gate, pass->net->inner);
}

static void normalise(Pool *pool, Pass *pass, const float *gain) {
    pass->gain = gain;
    stega_parallel(pool, norm_task, pass, pass->count);
}

/* Once the last layer has its keys and values, a token whose logits nobody wants is done. */
static void keep_wanted(Pass *pass, Slot *kept) {
    int count = 0;
    for (int t = 0; t < pass->count; t++) {
        if (!pass->slots[t].wanted) continue;
        size_t from = t * pass->stride, to = count * pass->stride, bytes = pass->stride * sizeof(float);
        if (from != to) {
            memcpy(pass->residual + to, pass->residual + from, bytes);
            memcpy(pass->wide + to, pass->wide + from, bytes);
        }
        kept[count++] = pass->slots[t];
    }
    pass->slots = kept;
    pass->count = count;
}

/* Writes a row of head.rows logits for each wanted slot. Returns 0, or -1 if memory ran out. */
int FORWARD(Pool *pool, const Network *net, const Slot *slots, int count, float *logits) {
    int widest = net->hidden;
    if (net->layers->qkv.rows > widest) widest = net->layers->qkv.rows;
    if (net->layers->up.rows > widest) widest = net->layers->up.rows;
    size_t stride = (size_t)((widest / PANEL + 2) | 1) * PANEL, cells = stride * count;
    size_t inputs = (size_t)(widest / SPAN + 1) * count * INPUT_STRIDE;
    size_t bytes = 3 * cells * sizeof(float) + inputs * sizeof(int16_t) + (size_t)count * 64;
    float *memory = aligned_alloc(64, bytes);
    if (!memory) return -1;
    Pass pass = {
        .net = net, .slots = slots, .count = count, .stride = stride, .target_stride = stride,
        .residual = memory, .wide = memory + cells, .mixed = memory + 2 * cells,
        .integers = (int16_t *)(memory + 3 * cells), .scales = memory + 3 * cells + inputs / 2,
    };
    Slot *kept = (Slot *)(pass.scales + 2 * count); /* In the rest of the last 64 bytes a token. */

    stega_parallel(pool, embed_task, &pass, count);
    for (; pass.layer < net->layer_count; pass.layer++) {
        const Layer *layer = net->layers + pass.layer;
        normalise(pool, &pass, layer->attention_norm);
        linear(pool, &pass, &layer->qkv, pass.wide);
        stega_parallel(pool, remember_task, &pass, count);
        if (pass.layer + 1 == net->layer_count) keep_wanted(&pass, kept);
        if (!pass.count) break;
        stega_parallel(pool, attend_task, &pass, pass.count * net->kv_heads);
        stega_parallel(pool, mixed_task, &pass, pass.count);
        linear(pool, &pass, &layer->out, pass.residual);
        normalise(pool, &pass, layer->mlp_norm);
        linear(pool, &pass, &layer->up, pass.wide);
        stega_parallel(pool, gate_task, &pass, pass.count);
        linear(pool, &pass, &layer->down, pass.residual);
    }

    if (pass.count) {
        normalise(pool, &pass, net->norm);
        pass.target_stride = (size_t)net->head.rows;
        linear(pool, &pass, &net->head, logits);
    }
    free(memory);
    return 0;
}
