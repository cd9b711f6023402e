/* What the user asks of the readers. Zero is the default. */
#pragma once

#include "formats/format_options.h"
#include "profile/needs.h"

enum weight {
    WEIGHT_PERIOD,
    WEIGHT_SAMPLES,
    WEIGHT_TIME,
};

struct read_options {
    struct needs needs;
    const struct debug_paths *debug_paths; /* NULL for the usual places */
    const char *event_filter;
    bool only_default_event; /* no other will be part of the result, so a reader may leave out their stacks */
    enum weight weight;
    struct sample_filter filter;
    bool is_off_cpu;

    bool show_pid, show_tid, no_comm;
    bool mark_kernel, mark_jit;
    bool show_addresses, raw_names, show_source_lines;
    bool adds_inlined, shows_context, shows_full_paths;
    /* Frames follow the symbols, as in perf report: one such as `(idle)` is a frame too, and without
     * `adds_inlined` inlined code belongs to the function that holds it. */
    bool follows_symbols;

    struct format_options own;
    regex_vector idle; /* more frames in which a thread waits */
};

/* Whether debug information may be looked up after merging, so that frames must keep their addresses. */
static inline bool read_options_symbolise(const struct read_options *options)
{
    return options->show_source_lines || options->adds_inlined ||
           options->needs.frame_fields & FRAME_FIELD_SOURCE;
}

/* Whether that is only for the lines of leaves, which no name depends on. */
static inline bool read_options_only_leaf_lines(const struct read_options *options)
{
    return options->needs.only_leaf_lines &&
           (options->needs.frame_fields & ~(FRAME_FIELD_ROOT | FRAME_FIELD_POSSIBLE_ROOT)) ==
               FRAME_FIELD_SOURCE &&
           !options->show_source_lines && !options->adds_inlined && !options->follows_symbols;
}

static inline void read_options_deinit(struct read_options *options)
{
    sample_filter_deinit(&options->filter);
    regex_vector_deinit(&options->idle);
}
