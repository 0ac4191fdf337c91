/* The forward pass for Intel's matrix unit, on Linux: Xeons from Sapphire Rapids on. */
#include "kernels.h"

#if defined(__x86_64__) && defined(__linux__) && (__clang_major__ >= 12 || __GNUC__ >= 11)
#include <cpuid.h>
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

int stega_supports_avx512(void);

/* Linux lends a process the matrix registers only once it has asked for them. */
int stega_supports_amx(void) {
    enum { AMX_TILE_AND_INT8 = 3 << 24, REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
    unsigned a, b, c, d;
    return stega_supports_avx512() && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           (d & AMX_TILE_AND_INT8) == AMX_TILE_AND_INT8 &&
           syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
}

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,prefer-vector-width=512")
#endif

#define FORWARD stega_forward_amx
#define TILE 16
#define GROUP 4
#define ARRANGE split_in_bytes
#define DEPTH 64 /* The inputs that one instruction takes of each token. */

#include "avx512.h"

/* The unit multiplies bytes. So each whole DEPTH inputs x become DEPTH bytes x >> 7 and then DEPTH
 * bytes x & 127, and a sum is 128 * high + low. */
static inline void split_in_bytes(int16_t *inputs, int columns) {
    for (int k = 0; k + DEPTH <= columns; k += DEPTH) {
        int8_t bytes[2 * DEPTH];
        for (int i = 0; i < DEPTH; i++) bytes[i] = inputs[k + i] >> 7, bytes[DEPTH + i] = inputs[k + i] & 127;
        memcpy(inputs + k, bytes, sizeof bytes);
    }
}

/* The eight registers. In assembly because GCC 12's intrinsics don't say that they touch memory. */
#define HIGH_LEFT "%%tmm0"
#define HIGH_RIGHT "%%tmm1"
#define LOW_LEFT "%%tmm2"
#define LOW_RIGHT "%%tmm3"
#define HIGH "%%tmm4"
#define LOW "%%tmm5"
#define LEFT "%%tmm6"
#define RIGHT "%%tmm7"
#define ZERO(sum) __asm__ volatile("tilezero " sum :)
#define LOAD(to, from, stride) __asm__ volatile("tileloadd (%0,%1), " to : : "r"(from), "r"((size_t)(stride)) : "memory")
#define STREAM(to, from, stride) __asm__ volatile("tileloaddt1 (%0,%1), " to : : "r"(from), "r"((size_t)(stride)) : "memory")
#define STORE(from, to) __asm__ volatile("tilestored " from ", (%0,%1)" : : "r"(to), "r"(sizeof(int32_t[PANEL])) : "memory")
#define ADD_PRODUCT(sum, inputs, weights) __asm__ volatile("tdpbssd " weights ", " inputs ", " sum :)

typedef struct {
    _Alignas(64) uint8_t palette;
    uint8_t reserved[15];
    uint16_t row_bytes[16];
    uint8_t rows[16];
} Shapes;

#define SHAPES(n) {1, {0}, {64, 64, 64, 64, 64, 64, 64, 64}, {n, n, n, n, n, n, DEPTH / GROUP, DEPTH / GROUP}}
#define FOUR_SHAPES(n) SHAPES(n), SHAPES(n + 1), SHAPES(n + 2), SHAPES(n + 3)

/* Reads the registers' shapes back each time, since torch may have set others on this thread. */
static inline void shape_for(int count) {
    static const Shapes wanted[TILE] = {FOUR_SHAPES(1), FOUR_SHAPES(5), FOUR_SHAPES(9), FOUR_SHAPES(13)};
    Shapes current;
    __asm__ volatile("sttilecfg %0" : "=m"(current));
    if (_mm512_cmpneq_epi64_mask(_mm512_load_si512(&current), _mm512_load_si512(wanted + count - 1)))
        __asm__ volatile("ldtilecfg %0" : : "m"(wanted[count - 1]));
}

static void matrix_tile(const int8_t *panel, Share next, const int16_t *inputs, size_t stride,
                        int columns, int count, int32_t (*sums)[PANEL]) {
    shape_for(count);
    ZERO(HIGH_LEFT);
    ZERO(HIGH_RIGHT);
    ZERO(LOW_LEFT);
    ZERO(LOW_RIGHT);
    int distance = lookahead();
    for (int k = 0; k + DEPTH <= columns; k += DEPTH) {
        const int8_t *line = panel + k * PANEL;
        if (count == 1) fetch_lines_ahead(line, DEPTH * PANEL / LINE, distance);
        else
            for (int at = 0; at < DEPTH * next.step; at += LINE)
                __builtin_prefetch(next.at + k * next.step + at, 0, 2);
        STREAM(HIGH, inputs + k, 2 * stride);
        LOAD(LEFT, line, GROUP * PANEL);
        ADD_PRODUCT(HIGH_LEFT, HIGH, LEFT);
        LOAD(RIGHT, line + LINE, GROUP * PANEL);
        ADD_PRODUCT(HIGH_RIGHT, HIGH, RIGHT);
        STREAM(LOW, inputs + k + DEPTH / 2, 2 * stride);
        ADD_PRODUCT(LOW_LEFT, LOW, LEFT);
        ADD_PRODUCT(LOW_RIGHT, LOW, RIGHT);
    }
    _Alignas(64) uint32_t high[TILE][PANEL]; /* 128 * high may wrap around, and low wraps it back. */
    STORE(HIGH_LEFT, high[0]);
    STORE(HIGH_RIGHT, high[0] + 16);
    STORE(LOW_LEFT, sums[0]);
    STORE(LOW_RIGHT, sums[0] + 16);
    for (int t = 0; t < count; t++)
        for (int i = 0; i < PANEL; i++) sums[t][i] = (int32_t)(128 * high[t][i] + (uint32_t)sums[t][i]);
    add_rest(panel, GROUP, DEPTH, inputs, stride, columns, count, sums);
}

static inline __attribute__((always_inline)) void tile(const void *panel, int wide, Share next,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    if (wide) vector_tile(panel, wide, next, inputs, stride, pairs, count, sums);
    else matrix_tile(panel, next, inputs, stride, 2 * pairs, count, sums);
}

#include "forward.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#else
int stega_supports_amx(void) { return 0; }
#endif
