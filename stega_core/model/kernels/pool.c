/* A thread pool for loops that last microseconds.
 *
 * Each thread starts on its own contiguous lane of items, which keeps its reads sequential, and
 * then takes from the others. So on a busy machine nobody waits for a thread that isn't running,
 * unless it holds an item. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "kernels.h"

#define MAX_THREADS 64
#define SPINS 4000

typedef struct {
    /* end << 32 | next. One word, so that a successful claim is always on the current loop. */
    _Alignas(64) _Atomic uint64_t range;
    Pool *pool;
    pthread_t thread;
} Lane;

struct Pool {
    Lane lanes[MAX_THREADS];
    int threads;
    Task *task;
    void *context;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    _Alignas(64) atomic_int done;
    _Alignas(64) atomic_uint loops;
    atomic_int sleepers, stopping;
};

static inline void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static void drain(Pool *pool, int own) {
    int finished = 0;
    for (int i = 0; i < pool->threads; i++) {
        _Atomic uint64_t *lane = &pool->lanes[(own + i) % pool->threads].range;
        uint64_t range = atomic_load(lane);
        while ((uint32_t)range < range >> 32) {
            if (!atomic_compare_exchange_weak(lane, &range, range + 1)) continue;
            pool->task(pool->context, (int)(uint32_t)range);
            finished++;
            range = atomic_load(lane);
        }
    }
    if (finished) atomic_fetch_add(&pool->done, finished);
}

static void *work(void *argument) {
    Lane *lane = argument;
    Pool *pool = lane->pool;
    for (unsigned seen = 0;;) {
        for (int i = 0; i < SPINS && atomic_load(&pool->loops) == seen; i++) relax();
        if (atomic_load(&pool->loops) == seen) {
            pthread_mutex_lock(&pool->mutex);
            atomic_fetch_add(&pool->sleepers, 1);
            while (atomic_load(&pool->loops) == seen) pthread_cond_wait(&pool->wake, &pool->mutex);
            atomic_fetch_sub(&pool->sleepers, 1);
            pthread_mutex_unlock(&pool->mutex);
        }
        seen = atomic_load(&pool->loops);
        if (atomic_load(&pool->stopping)) return NULL;
        drain(pool, (int)(lane - pool->lanes));
    }
}

static void announce(Pool *pool) {
    atomic_fetch_add(&pool->loops, 1);
    if (atomic_load(&pool->sleepers)) {
        pthread_mutex_lock(&pool->mutex);
        pthread_cond_broadcast(&pool->wake);
        pthread_mutex_unlock(&pool->mutex);
    }
}

void stega_parallel(Pool *pool, Task *task, void *context, int count) {
    if (count == 1 || pool->threads == 1) {
        for (int item = 0; item < count; item++) task(context, item);
        return;
    }
    pool->task = task;
    pool->context = context;
    atomic_store(&pool->done, 0);
    for (int i = 0; i < pool->threads; i++) {
        uint64_t start = (uint64_t)count * i / pool->threads;
        uint64_t end = (uint64_t)count * (i + 1) / pool->threads;
        atomic_store(&pool->lanes[i].range, end << 32 | start);
    }
    announce(pool);
    drain(pool, 0);
    for (int spins = 0; atomic_load(&pool->done) < count;) {
        if (spins < SPINS) spins++, relax();
        else sched_yield();
    }
}

/* The caller counts as one of the threads. If the system grants fewer, the pool uses fewer. */
Pool *stega_pool_start(int threads) {
    Pool *pool = aligned_alloc(_Alignof(Pool), sizeof(Pool));
    if (!pool) return NULL;
    memset(pool, 0, sizeof(Pool));
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->wake, NULL);
    for (pool->threads = 1; pool->threads < threads && pool->threads < MAX_THREADS; pool->threads++) {
        Lane *lane = &pool->lanes[pool->threads];
        lane->pool = pool;
        if (pthread_create(&lane->thread, NULL, work, lane)) break;
    }
    return pool;
}

void stega_pool_stop(Pool *pool) {
    atomic_store(&pool->stopping, 1);
    announce(pool);
    for (int i = 1; i < pool->threads; i++) pthread_join(pool->lanes[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->mutex);
    free(pool);
}
