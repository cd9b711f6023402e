/* What the user asks of the readers. Zero is the default. */
#pragma once

#include "profile/sample_filter.h"

enum weight {
    WEIGHT_PERIOD,
    WEIGHT_SAMPLES,
    WEIGHT_TIME,
};

struct read_options {
    const struct debug_paths *debug_paths; /* NULL for the usual places */
    bool is_live;                          /* samples are passed on as soon as they are known */
    bool takes_comparisons;                /* folded text with two weights */
    const char *event_filter;
    enum weight weight;
    struct sample_filter filter;
    bool is_off_cpu;
    bool keeps_timeline;
    const char *needs_times; /* what does, for the refusal of input with none; or NULL */

    bool show_pid, show_tid, no_comm;
    bool mark_kernel, mark_jit;
    bool marks_unseen; /* for a picture: the marks that were not asked for, where no filter sees them */
    bool show_addresses, raw_names, show_source_lines;

    bool adds_inlined, shows_context, shows_full_paths;

    /* A report keeps the details of each frame, and the origin of each sample: see detailed_name.h. */
    bool is_report, ranks_lines, needs_only_leaves;
    unsigned origin_fields; /* a bit per enum sample_field */

    bool no_thread_name, keep_thread_numbers, shorten_packages;
    unsigned
        java_states;   /* a bit per enum java_state; 0 for the runnable ones, with no frame for the state */
    regex_vector idle; /* more frames in which a thread waits */
};

/* Whether perf's frames are named only after merging, from their addresses. */
static inline bool read_options_need_sites(const struct read_options *options)
{
    return options->show_source_lines || options->adds_inlined || options->is_report;
}

static inline void read_options_deinit(struct read_options *options)
{
    sample_filter_deinit(&options->filter);
    regex_vector_deinit(&options->idle);
}
