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
    double next_drawing, interrupted_at;
};

/* Before the job is read. From then on, Ctrl-C ends the input and not the program. */
void live_report_start(struct live_report *live, const struct writer *writer);

/* Clears a terminal for the final table. */
void live_report_end(struct live_report *live);
