/* The forward pass for WebAssembly SIMD, on one thread, with no C library: the page's back end.
 * Relaxed SIMD is faster, but its bits differ between CPUs. An instance holds one network. */
#include "kernels.h"

#if defined(__wasm__)
#include <wasm_simd128.h>

#define EXPORT(name) __attribute__((export_name(name)))

/* Memory is a stack: freeing a block frees all that came after it. Fresh pages are zero. */
#define aligned_alloc stack_allocate /* A compiler assumes too much of the standard names. */
#define free stack_free
extern char __heap_base;
static uintptr_t top = (uintptr_t)&__heap_base;

EXPORT("allocate") void *aligned_alloc(size_t alignment, size_t size) {
    enum { PAGE = 65536 };
    uint64_t start = ((uint64_t)top + alignment - 1) & -(uint64_t)alignment, end = start + size;
    int64_t lacking = (int64_t)(end / PAGE + 1) - (int64_t)__builtin_wasm_memory_size(0);
    if (lacking > 0 && __builtin_wasm_memory_grow(0, (size_t)lacking) == SIZE_MAX) return NULL;
    top = (uintptr_t)end;
    return (void *)(uintptr_t)start;
}

EXPORT("free") void free(void *block) { top = (uintptr_t)block; }

void stega_parallel(Pool *pool, Task *task, void *context, int count) {
    for (int item = 0; item < count; item++) task(context, item);
}

#define FORWARD stega_forward_wasm
#define TILE 4

/* Four outputs a vector, and eight sums at a time, which any CPU's registers hold. */
static inline __attribute__((always_inline)) void tile(const void *panel, int wide, Share next,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    int vectors = count == 1 ? 8 : count == 2 ? 4 : 2;
    for (int first = 0; first < 8; first += vectors) {
        v128_t totals[TILE][8] = {{{0}}};
        const char *line = (const char *)panel + first * (wide ? 16 : 8);
        for (int k = 0; k < pairs; k++, line += wide ? 128 : 64) {
#pragma clang loop unroll(full)
            for (int v = 0; v < vectors; v++) {
                v128_t weights = wide ? wasm_v128_load(line + 16 * v) : wasm_i16x8_load8x8(line + 8 * v);
#pragma clang loop unroll(full)
                for (int t = 0; t < count; t++) {
                    v128_t pair = wasm_v128_load32_splat(inputs + t * stride + 2 * k);
                    totals[t][v] = wasm_i32x4_add(totals[t][v], wasm_i32x4_dot_i16x8(weights, pair));
                }
            }
        }
        for (int t = 0; t < count; t++)
            for (int v = 0; v < vectors; v++) wasm_v128_store(sums[t] + 4 * (first + v), totals[t][v]);
    }
}

#include "forward.h"

void stega_pack(const int8_t *matrix, int rows, int columns, int8_t *panels);
size_t stega_cache_bytes(const Network *net, int length);

static Network network;
static Layer *layers;

/* This and the next two return 0 if memory ran out. */
EXPORT("begin") int begin(int hidden, int inner, int heads, int kv_heads, int head_size,
                          int layer_count, float epsilon, float score_scale) {
    layers = aligned_alloc(64, layer_count * sizeof(Layer));
    network = (Network){
        .hidden = hidden, .inner = inner, .heads = heads, .kv_heads = kv_heads, .head_size = head_size,
        .layer_count = layer_count, .epsilon = epsilon, .score_scale = score_scale, .layers = layers,
    };
    return layers != NULL;
}

/* Makes room for a matrix, and returns where its scales go. */
EXPORT("place_matrix") const float *place_matrix(Matrix *matrix, int rows, int columns) {
    *matrix = (Matrix){.rows = (rows + PANEL - 1) / PANEL * PANEL, .columns = columns + columns % 2};
    matrix->panels = aligned_alloc(64, (size_t)matrix->rows * matrix->columns);
    matrix->scales = aligned_alloc(64, matrix->rows * sizeof(float));
    if (matrix == &network.embedding) network.head = *matrix; /* Until a head of its own comes. */
    return matrix->panels ? matrix->scales : NULL;
}

EXPORT("place_vector") const float *place_vector(const float **field, size_t bytes) {
    return *field = aligned_alloc(64, bytes);
}

/* Packs `rows` rows, from a panel's first on. */
EXPORT("fill") void fill(const Matrix *matrix, int first, const int8_t *source, int rows, int columns) {
    stega_pack(source, rows, columns, (int8_t *)matrix->panels + (size_t)first * matrix->columns);
}

/* The field for each of a model's arrays, exported under the array's name. */
#define FIELD(name, owner) EXPORT("field." #name) void *field_##name(int layer) { return &owner.name; }
FIELD(rotary, network) FIELD(norm, network) FIELD(embedding, network) FIELD(head, network)
FIELD(attention_norm, layers[layer]) FIELD(mlp_norm, layers[layer]) FIELD(qkv_bias, layers[layer])
FIELD(query_norm, layers[layer]) FIELD(key_norm, layers[layer]) FIELD(qkv, layers[layer])
FIELD(out, layers[layer]) FIELD(up, layers[layer]) FIELD(down, layers[layer])

EXPORT("cache_bytes") size_t cache_bytes(int length) { return stega_cache_bytes(&network, length); }

EXPORT("forward") int forward(const Slot *slots, int count, float *logits) {
    return FORWARD(NULL, &network, slots, count, logits);
}

/* arithmetic.py's `odds`, in place. `factor` is log2(e) over the temperature. */
EXPORT("odds") void odds(float *logits, int count, float factor) {
    float highest = maximum(logits, count);
    for (int i = 0; i < count; i++) {
        int32_t weight = (int32_t)(exact_exp2((logits[i] - highest) * factor) * 0x1p30f) + 1;
        memcpy(logits + i, &weight, sizeof weight);
    }
}
#endif
