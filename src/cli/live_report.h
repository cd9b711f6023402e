/* report --live: the table so far, drawn each second while the input is still arriving. */
#pragma once

#include "cli/job.h"
#include "output/writer.h"

struct live_report {
    struct job *job;
    struct output_file *output;
    /* Writes the report of a selected profile. */
    struct error *(*write)(const void *context, const struct profile *profile, struct output_file *output,
                           bool is_final);
    const void *context;
    bool redraws; /* otherwise only the final result is written */
    bool has_drawn, has_keyboard;
    double next_drawing, interrupted_at, last_arrival;
    uint64_t arrivals;       /* the job's, at the last tick */
    struct window_size size; /* of the last drawing */
};

/* Before the job is read. From then on, Ctrl-C and `q` end the input and not the program. */
void live_report_start(struct live_report *live, const struct writer *writer);
