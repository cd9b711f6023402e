#include "base/slice.h"

#include "base/lanes.h"

/* Beyond this, comparing at each candidate could take too long. */
#define NEEDLE_MAX 64

static __attribute__((noinline)) const char *find_bytewise(struct slice text, struct slice needle)
{
    if (!needle.len || needle.len > NEEDLE_MAX)
        return text.len ? memmem(text.data, text.len, needle.data, needle.len) : NULL;
    for (size_t at = 0; at + needle.len <= text.len; at++) {
        if (text.data[at] == needle.data[0] && !memcmp(text.data + at, needle.data, needle.len))
            return text.data + at;
    }
    return NULL;
}

/* A bit for each of the 16 places from `start` on at which the needle's first and last bytes fit. */
static inline unsigned find_candidates(const char *start, struct slice needle)
{
    return lanes_mask(
        (lane_flags)((lanes_load(start) == (unsigned char)needle.data[0]) &
                     (lanes_load(start + needle.len - 1) == (unsigned char)slice_last(needle))));
}

/* `last` is where the last 16 places start. */
static __attribute__((noinline)) const char *compare_candidates(const char *at, const char *last,
                                                                struct slice needle)
{
    for (;; at = MIN_OF(at + LANE_COUNT, last)) {
        for (unsigned fits = find_candidates(at, needle); fits; fits &= fits - 1) {
            if (!memcmp(at + __builtin_ctz(fits), needle.data, needle.len))
                return at + __builtin_ctz(fits);
        }
        if (at == last)
            return NULL;
    }
}

/* memmem() fills a table at each call, which costs more than searching a line. Most searches here find no
 * candidate, and so call nothing. */
const char *slice_find_text(struct slice text, struct slice needle)
{
    if (!needle.len || needle.len > NEEDLE_MAX || text.len < needle.len + LANE_COUNT - 1)
        return find_bytewise(text, needle);

    const char *last = slice_end(text) - needle.len - (LANE_COUNT - 1);
    for (const char *at = text.data; at < last; at += LANE_COUNT) {
        if (find_candidates(at, needle))
            return compare_candidates(at, last, needle);
    }
    return find_candidates(last, needle) ? compare_candidates(last, last, needle) : NULL;
}
