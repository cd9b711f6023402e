/* What --stats prints. */
#pragma once

#include <stdint.h>

struct job;

/* In seconds. */
struct stage_mark {
    double time, parallel_work;
};

struct stage_mark stage_mark_now(void);

void job_print_stats(const struct job *job);

/* Only its last lines. */
void job_print_cost(double start, uint64_t bytes);
