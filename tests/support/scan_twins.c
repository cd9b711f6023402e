#include "support/scan_twins.h"

#include <stdlib.h>

#include "base/lanes.h"
#include "support/random.h"

#define ROUNDS 20000
#define LEN_MAX 300

static const char *compare_once(const struct scanner *vector, struct random *random, char *a, char *b,
                                size_t len)
{
    struct slice text = { a, len };

    for (size_t i = 0; i < len; i++) {
        bool is_indent = i && a[i - 1] == '\n' && random_below(random, 8);

        a[i] = b[i] = (char)(is_indent ? '\t' : random_below(random, 12) ? 'x' : '\n');
    }
    b[random_below(random, len)] = '\xf8';
    if (vector->indented_run(text, '\t') != scanner_portable.indented_run(text, '\t'))
        return "indented_run";
    if (vector->common_suffix(a + len, b + len, len) != scanner_portable.common_suffix(a + len, b + len, len))
        return "common_suffix";

    uint32_t got[LEN_MAX + SCAN_SPARE_ENDS], want[LEN_MAX + SCAN_SPARE_ENDS];
    size_t count = scanner_portable.line_ends(text, want);
    if (vector->line_ends(text, got) != count || memcmp(got, want, count * sizeof(*got)) != 0)
        return "line_ends";
    return NULL;
}

const char *scan_twins_compare(const struct scanner *vector)
{
    struct random random = { 1 };
    const char *fault = NULL;

    for (int round = 0; round < ROUNDS && !fault; round++) {
        /* Of the exact size, so that the sanitizer sees a read too far. */
        size_t len = 1 + random_below(&random, LEN_MAX);
        char *a = malloc(len), *b = malloc(len);

        fault = a && b ? compare_once(vector, &random, a, b, len) : "malloc";
        free(a);
        free(b);
    }
    return fault;
}

const char *scan_twins_compare_lanes(void)
{
    struct random random = { 1 };

    for (int round = 0; round < ROUNDS; round++) {
        char bytes[LANE_COUNT];
        struct slice text = { bytes, sizeof(bytes) };
        unsigned want = 0;

        for (size_t i = 0; i < LANE_COUNT; i++) {
            bytes[i] = (char)(round % 2 ? random_below(&random, 256) : '0' + random_below(&random, 11));
            want |= (unsigned)is_hex(bytes[i]) << i;
        }
        if (lanes_mask(lanes_are_hex(lanes_load(bytes))) != want)
            return "lanes_mask";
        if (lanes_count_last(want) != slice_take_last_while(&text, is_hex).len)
            return "lanes_count_last";
    }
    return NULL;
}
