/* report --live: the table so far, drawn each second while the input is still arriving. */
#pragma once

#include "analysis/ranking.h"
#include "cli/job.h"
#include "output/writer.h"

struct live_report {
    struct job *job;
    const struct rank_options *options;
    struct output_file *output;
    const struct writer *writer;
    bool redraws; /* otherwise only the final result is written */
    double next_drawing, interrupted_at;
};

/* Before the job is read. From then on, Ctrl-C ends the input and not the program. */
void live_report_start(struct live_report *live);

/* Clears a terminal for the final table. */
void live_report_end(struct live_report *live);
