/* One path of the kernels as a program, so that it can run under an emulator with no Python.
 *
 * It reads a network from stdin, and then answers requests, as emulated.py writes them.
 * With -DRELEASED it builds on the first release's kernels. */
#include <stdio.h>

#include "kernels.h"

#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)

int NAMED(stega_supports_, PATH)(void);
int NAMED(stega_forward_, PATH)(Pool *, const Network *, const Slot *, int, float *);
Pool *stega_pool_start(int threads);
size_t stega_cache_bytes(const Network *net, int length);

static void take(void *target, size_t size) {
    if (size && fread(target, size, 1, stdin) != 1) exit(0);
}

static int number(void) {
    int value;
    take(&value, sizeof value);
    return value;
}

static void *array(void) {
    size_t size = (size_t)number();
    void *data = size ? malloc(size) : NULL;
    take(data, size);
    return data;
}

static Matrix matrix(void) {
    Matrix m;
    m.rows = number(), m.columns = number(), m.panels = array(), m.scales = array();
    return m;
}

int main(void) {
    int supported = NAMED(stega_supports_, PATH)();
    putchar(supported), fflush(stdout);
    Network net;
    take(&net, offsetof(Network, rotary));
    net.rotary = array(), net.norm = array(), net.embedding = matrix(), net.head = matrix();
    Layer *layers = calloc(net.layer_count, sizeof(Layer));
    net.layers = layers;
    for (Layer *layer = layers; layer < layers + net.layer_count; layer++) {
        layer->attention_norm = array(), layer->mlp_norm = array();
#if defined(RELEASED)
        array(), array(), array();
#else
        layer->qkv_bias = array(), layer->query_norm = array(), layer->key_norm = array();
#endif
        layer->qkv = matrix(), layer->out = matrix(), layer->up = matrix(), layer->down = matrix();
    }
    Pool *pool = stega_pool_start(number());
    for (char *caches[256] = {0};;) {
        int count = number(), wanted = 0;
        if (!count) { /* A new cache, which starts as another does. */
            int index = number(), source = number(), length = number();
            free(caches[index]);
            caches[index] = calloc(stega_cache_bytes(&net, CONTEXT), 1);
            if (length) memcpy(caches[index], caches[source], stega_cache_bytes(&net, length));
            continue;
        }
        Slot slots[count];
        for (Slot *slot = slots; slot < slots + count; slot++) {
            slot->cache = caches[number()], slot->token = number(), slot->position = number();
            wanted += slot->wanted = number();
        }
        float *logits = calloc((size_t)wanted * net.head.rows + 1, sizeof(float));
        if (NAMED(stega_forward_, PATH)(pool, &net, slots, count, logits)) return 1;
        fwrite(logits, sizeof(float), (size_t)wanted * net.head.rows, stdout), fflush(stdout);
        free(logits);
    }
}
