/* What --stats prints. */
#pragma once

#include "cli/job_settings.h"
#include "engine/engine.h"

/* In seconds. */
struct stage_mark {
    double time, parallel_work;
};

struct stage_mark stage_mark_now(void);

struct job_stats {
    struct stage_mark start, read_end, merge_end;
    /* Of the profile as it was read. Writing a result may change the profile afterwards. */
    struct tally total;
    size_t stacks;
};

void job_print_stats(const struct job_stats *stats, const struct job_settings *settings,
                     const struct input_result *results, const struct event_table *events);

/* Prints only the last lines of --stats: the total time and the peak memory. */
void job_print_cost(double start, uint64_t bytes);
