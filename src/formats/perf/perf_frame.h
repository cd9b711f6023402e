/* The parts of a frame as perf prints it: `ADDRESS SYMBOL+0xOFFSET (MODULE)`. */
#pragma once

#include "base/lanes.h"

struct perf_frame {
    struct slice printed_address; /* empty where there is no text */
    uint64_t address;
    struct slice symbol; /* without its offset */
    bool has_offset;
    uint64_t offset;
    struct slice module; /* or empty */
};

/* Splits a frame line into its parts. */
struct perf_frame perf_frame_parse(struct slice line);

/* The last `(` or `)` before `end`. NULL if the search, which goes in wide steps, would pass `floor`. */
static inline const char *perf_frame_last_parenthesis(const char *floor, const char *end)
{
    const ptrdiff_t step = (ptrdiff_t)3 * LANE_COUNT;

    for (; end - floor >= step; end -= step) {
        uint64_t found = 0;

        for (ptrdiff_t at = 0; at < step; at += LANE_COUNT)
            found |= (uint64_t)lanes_mask((lane_flags)((lanes_load(end - step + at) | 1) == ')')) << at;
        if (LIKELY(found))
            return end - step + (63 - __builtin_clzll(found));
    }
    return NULL;
}

/* The quick way for a whole frame line whose module, if it has one, holds no parenthesis. Moves the end of
 * `text`, which follows the address in `line`, to the end of the symbol's name. False for other lines. May
 * read what stands before the line, back to `floor`. */
static ALWAYS_INLINE bool perf_frame_cut_to_name(const char *floor, struct slice line, struct slice *text,
                                                 struct slice *module)
{
    const char *end = slice_end(line);

    *module = SLICE("");
    if (end[-1] == ')') {
        const char *open = perf_frame_last_parenthesis(floor, end - 1);

        if (!open || open <= text->data || memcmp(open - 1, " (", 2) != 0)
            return false;
        *module = slice_between(open + 1, end - 1);
        end = open - 1;
    }
    if (end - line.data < LANE_COUNT + 3 || is_space(end[-1]))
        return false;

    size_t digits = lanes_count_last(lanes_mask(lanes_are_hex(lanes_load(end - LANE_COUNT))));
    if (digits && !memcmp(end - digits - 3, "+0x", 3))
        end -= digits + 3;
    *text = slice_between(text->data, end);
    return digits < LANE_COUNT;
}

static inline struct slice perf_frame_printed_address(struct slice line)
{
    line = slice_trim_start(line);
    return slice_take_while(&line, is_hex);
}

/* Whether the frame line that `next` starts with is that of the function into which this one was inlined. */
static inline bool perf_frame_is_inlined_into(struct slice line, struct slice next)
{
    return slice_ends_with(line, " (inlined)") &&
           slice_equal(perf_frame_printed_address(line), perf_frame_printed_address(next));
}

/* The index of the `(` that matches the final `)`, or `text.len`. */
size_t perf_frame_last_group(struct slice text);

/* Whether what follows an address ends in a closed (MODULE). */
bool perf_frame_has_module(struct slice text);
