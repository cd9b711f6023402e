/* What the user asks of the readers. Zero is the default. */
#pragma once

#include <stdbool.h>

enum weight {
    WEIGHT_PERIOD,
    WEIGHT_SAMPLES,
    WEIGHT_TIME,
};

struct read_options {
    const char *event_filter;
    enum weight weight;

    bool show_pid, show_tid, no_comm;
    bool mark_kernel, mark_jit;
    bool show_addresses, raw_names, show_source_lines;
};
