/* The inner product on 512-bit vectors. A CPU without VNNI needs its own MULTIPLY_ADD(sum, a, b). */

#define VECTOR_TILE 10

#ifndef MULTIPLY_ADD /* In assembly because GCC 12 copies the sum to another register around the intrinsic. */
#define MULTIPLY_ADD(sum, a, b) __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#endif

static inline __attribute__((always_inline)) void vector_tile(const void *panel, int wide, Share next,
        const int16_t *inputs, size_t stride, int pairs, int count, int32_t (*sums)[PANEL]) {
    __m512i left[VECTOR_TILE], right[VECTOR_TILE];
#pragma GCC unroll 10
    for (int t = 0; t < count; t++) left[t] = right[t] = _mm512_setzero_si512();
    int distance = count <= 4 ? lookahead() : NEAR;
#pragma GCC unroll 2
    for (int turn = 0; turn < pairs; turn++) {
        size_t k = wide ? turn : line_at(panel, pairs, turn, distance);
        if (!wide && count > 4) fetch_share(&next, 2);
        const __m256i *line = (const __m256i *)panel + k * (wide ? 4 : 2);
        __m512i a = wide ? _mm512_loadu_si512(line) : _mm512_cvtepi8_epi16(_mm256_loadu_si256(line));
        __m512i b = wide ? _mm512_loadu_si512(line + 2) : _mm512_cvtepi8_epi16(_mm256_loadu_si256(line + 1));
#pragma GCC unroll 10
        for (int t = 0; t < count; t++) {
            __m512i pair = _mm512_set1_epi32(pair_at(inputs + t * stride + 2 * k));
            MULTIPLY_ADD(left[t], a, pair);
            MULTIPLY_ADD(right[t], b, pair);
        }
    }
#pragma GCC unroll 10
    for (int t = 0; t < count; t++) {
        _mm512_storeu_si512(sums[t], left[t]);
        _mm512_storeu_si512(sums[t] + 16, right[t]);
    }
}
