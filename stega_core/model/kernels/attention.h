/* One token's attention for one kv head, over the cache that kernels.h describes. */

#define QUERIES 3 /* Query heads that share one reading of the keys and values. */

typedef struct {
    float *key_scales, *value_scales;
    int16_t *keys, *values;
} Entry;

static inline Entry entry_at(const Network *net, char *cache, int block, int layer, int head) {
    size_t index = ((size_t)block * net->layer_count + layer) * net->kv_heads + head;
    float *scales = (float *)(cache + index * entry_bytes(net));
    int16_t *keys = (int16_t *)(scales + 2 * PANEL);
    return (Entry){scales, scales + PANEL, keys, keys + net->head_size * PANEL};
}

static inline void remember(const Network *net, const Slot *slot, int layer, int head, float *key,
                            const float *value) {
    int size = net->head_size, at = slot->position % PANEL;
    Entry entry = entry_at(net, slot->cache, slot->position / PANEL, layer, head);
    int16_t integers[MAX_HEAD_SIZE];
    rotate(net, key, slot->position);
    entry.key_scales[at] = quantise(key, size, QUERY_KEY_MAX, integers);
    for (int i = 0; i < size; i += 2) memcpy(entry.keys + i * PANEL + at * 2, integers + i, 4);
    entry.value_scales[at] = quantise(value, size, VALUE_MAX, integers);
    int16_t *row = entry.values + at / 2 * 2 * PANEL + at % 2;
    for (int i = 0; i < size; i++) row[i / PANEL * PANEL * PANEL + i % PANEL * 2] = integers[i];
}

static inline void attend(const Network *net, const Slot *slot, int layer, int head, float *queries,
                          int count, float *out) {
    int size = net->head_size, length = slot->position + 1, blocks = (length + PANEL - 1) / PANEL;
    _Alignas(64) int16_t integers[QUERIES][MAX_HEAD_SIZE], mix[QUERIES][CONTEXT];
    _Alignas(64) float scores[QUERIES][CONTEXT], value_scales[CONTEXT];
    _Alignas(64) double totals[QUERIES][MAX_HEAD_SIZE] = {{0}};
    _Alignas(64) int32_t sums[QUERIES][PANEL];
    float scales[QUERIES];

    for (int q = 0; q < count; q++) {
        rotate(net, queries + q * size, slot->position);
        scales[q] = quantise(queries + q * size, size, QUERY_KEY_MAX, integers[q]) * net->score_scale;
    }
    for (int block = 0; block < blocks; block++) {
        Entry entry = entry_at(net, slot->cache, block, layer, head);
        Entry next = entry_at(net, slot->cache, block + (block + 1 < blocks), layer, head);
        for (int i = 0; i < size * PANEL; i += 32) {
            __builtin_prefetch(next.keys + i);
            __builtin_prefetch(entry.values + i, 0, 2);
        }
        cache_product(entry.keys, integers[0], MAX_HEAD_SIZE, size / 2, count, sums);
        for (int q = 0; q < count; q++)
            for (int i = 0; i < PANEL; i++)
                scores[q][block * PANEL + i] = (float)sums[q][i] * entry.key_scales[i] * scales[q];
        memcpy(value_scales + block * PANEL, entry.value_scales, PANEL * sizeof(float));
    }
    for (int q = 0; q < count; q++) {
        float top = maximum(scores[q], length);
        uint32_t total = 0; /* At most CONTEXT * SOFTMAX_UNIT = 2^31. */
        for (int i = 0; i < length; i++) {
            float share = exact_exp2(scores[q][i] - top);
            total += (uint32_t)nearest(share * SOFTMAX_UNIT);
            scores[q][i] = share * value_scales[i];
        }
        scales[q] = quantise(scores[q], length, ATTENTION_MAX, mix[q]) * SOFTMAX_UNIT / (float)total;
        memset(mix[q] + length, 0, (size_t)(blocks * PANEL - length) * sizeof(int16_t));
    }
    for (int block = 0; block < blocks; block++) {
        const int16_t *values = entry_at(net, slot->cache, block, layer, head).values;
        for (int start = 0; start < size; start += PANEL) {
            cache_product(values + start * PANEL, mix[0] + block * PANEL, CONTEXT, PANEL / 2, count, sums);
            for (int q = 0; q < count; q++)
                for (int i = 0; i < PANEL; i++) totals[q][start + i] += sums[q][i];
        }
    }
    for (int q = 0; q < count; q++)
        for (int i = 0; i < size; i++) out[q * size + i] = (float)totals[q][i] * scales[q];
}
