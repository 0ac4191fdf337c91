/* The steps between the products, written so that compilers vectorise them without reordering a
 * float operation. Each mirrors its namesake in reference.py. */

/* To the nearest integer, ties to even, for |x| < 2^22. */
static inline int32_t nearest(float x) { return (int32_t)(x + 0x1.8p23f) - 0xC00000; }

static inline int32_t bits_of(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float from_bits(int32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Maxima are taken on integers that sort as the floats do, since only those loops vectorise. */
static inline float peak_of(const float *x, int count) {
    int32_t peak = bits_of(SMALLEST_PEAK);
    for (int i = 0; i < count; i++) {
        int32_t magnitude = bits_of(x[i]) & INT32_MAX;
        peak = magnitude > peak ? magnitude : peak;
    }
    return from_bits(peak);
}

static inline int32_t sortable(int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); }

static inline float maximum(const float *x, int count) {
    int32_t top = INT32_MIN;
    for (int i = 0; i < count; i++) {
        int32_t key = sortable(bits_of(x[i]));
        top = key > top ? key : top;
    }
    return from_bits(sortable(top));
}

static inline void round_scaled(const float *restrict x, int count, float factor, int16_t *restrict out) {
    for (int i = 0; i < count; i++) out[i] = (int16_t)nearest(x[i] * factor);
}

static inline float quantise(const float *x, int count, float limit, int16_t *out) {
    float peak = peak_of(x, count);
    round_scaled(x, count, limit / peak, out);
    return peak / limit;
}

static inline float exact_exp2(float x) {
    /* Clamped as an integer too: GCC turns the float comparisons into branches. */
    int32_t magnitude = bits_of(x) & INT32_MAX, limit = bits_of(EXP2_LIMIT);
    x = from_bits((magnitude < limit ? magnitude : limit) | (bits_of(x) & INT32_MIN));
    int32_t whole = nearest(x);
    float f = x - (float)whole;
    float series = (0.0013333558f * f + 0.009618129f) * f + 0.05550411f;
    series = ((series * f + 0.2402265f) * f + 0.6931472f) * f + 1.0f;
    return series * from_bits((whole + 127) << 23);
}

static inline void norm(const Network *net, const float *x, int count, const float *gain, float *out) {
    float peak = peak_of(x, count), factor = NORM_MAX / peak, scale = peak / NORM_MAX;
    int64_t squares = 0;
    for (int i = 0; i < count; i++) {
        int32_t integer = nearest(x[i] * factor);
        squares += (int64_t)integer * integer;
    }
    float inverse = 1.0f / sqrtf((float)squares * scale * scale / (float)count + net->epsilon);
    for (int i = 0; i < count; i++) out[i] = x[i] * inverse * gain[i];
}

static inline void gate_in_place(float *restrict gate, const float *restrict up, int count) {
    for (int i = 0; i < count; i++)
        gate[i] = gate[i] / (1.0f + exact_exp2(gate[i] * -LOG2_E)) * up[i];
}

static inline void rotate(const Network *net, float *restrict x, int position) {
    int half = net->head_size / 2;
    const float *cosine = net->rotary + (size_t)position * net->head_size, *sine = cosine + half;
    for (int i = 0; i < half; i++) {
        float first = x[i], second = x[half + i];
        x[i] = first * cosine[i] - second * sine[i];
        x[half + i] = second * cosine[i] + first * sine[i];
    }
}
