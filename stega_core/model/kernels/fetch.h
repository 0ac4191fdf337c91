/* How the products fetch weights before they need them. None of it changes a bit. */

#define LINE 64
#define NEAR 2048 /* A distance that suits most machines. */

/* With few tokens a product waits on memory, and how best to fetch differs between machines.
 * lookahead.py measures it. */
extern int stega_lookahead;
static inline int lookahead(void) { return __atomic_load_n(&stega_lookahead, __ATOMIC_RELAXED); }

/* Fetches the weights `distance` bytes after `line`. At 0 it takes a line from each of the next
 * pages in turn, since some cores draw more from several pages at once than from one. */
static inline __attribute__((always_inline)) void fetch_ahead(const void *line, int distance) {
    enum { PAGE = 4096, PAGES = 4, BLOCK = PAGES * PAGE };
    uintptr_t at = (uintptr_t)line, turn = at % BLOCK / LINE;
    uintptr_t spread = at - at % BLOCK + BLOCK + turn % PAGES * PAGE + turn / PAGES * LINE;
    __builtin_prefetch((const void *)(distance ? at + distance : spread));
}

/* For a product that takes its lines in order. A negative distance counts as 0. */
static inline __attribute__((always_inline)) void fetch_lines_ahead(const int8_t *line, int count,
                                                                    int distance) {
    if (distance > 0)
        for (int i = 0; i < count; i++) __builtin_prefetch(line + distance + LINE * i);
    else
        for (int i = 0; i < count; i++) fetch_ahead(line + LINE * i, 0);
}

/* Fetches ahead, and says which of a panel's `lines` to take at this turn. A negative distance
 * takes the panel's halves side by side, since some cores draw more from two streams than one. */
static inline __attribute__((always_inline)) int line_at(const int8_t *panel, int lines, int turn,
                                                         int distance) {
    if (distance >= 0) return fetch_ahead(panel + (size_t)turn * LINE, distance), turn;
    int half = (lines + 1) / 2, line = (turn >> 1) + (turn & 1 ? half : 0), ahead = -distance / LINE;
    if ((turn >> 1) + ahead >= half) ahead += half; /* Into the same half of the next panel. */
    __builtin_prefetch(panel + (size_t)(line + ahead) * LINE);
    return line;
}

/* With more tokens a product goes over its panel several times. Each time fetches a share of the
 * next panel, so that memory is read while the arithmetic runs. */
typedef struct {
    const int8_t *at;
    int step; /* The bytes to fetch for each half line of weights used. */
} Share;

static inline __attribute__((always_inline)) void fetch_share(Share *next, int halves) {
    for (int i = 0; i < halves; i += 2) __builtin_prefetch(next->at + i * next->step, 0, 2);
    next->at += halves * next->step;
}
