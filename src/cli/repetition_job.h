/* Reads each input of a job as one repetition, all in parallel, and tells the user how that went. */
#pragma once

#include "analysis/verdict/repetition.h"
#include "cli/job.h"

struct repetition_job {
    struct job job;
    size_t count_before; /* the job's first inputs are those before, and the rest those after */
    bool keeps_stacks;
    struct repetition_reading *readings; /* by input */

    /* The result. */
    struct repetitions sides[SIDE_COUNT];
    string_vector paths[SIDE_COUNT];   /* of those, for messages */
    struct profile stacks[SIDE_COUNT]; /* summed, if they are kept */
    struct weight_unit unit;
    bool counts_samples;
    string_vector left_out; /* what was unreadable, cut or empty, and would pass for a fast repetition */
};

void repetition_job_init(struct repetition_job *job, const struct job_settings *settings, size_t count_before,
                         bool keeps_stacks);
void repetition_job_deinit(struct repetition_job *job);

/* Unless it returns STATUS_NO_RESULT, each side has a repetition, and all are of one event and unit. */
enum exit_status repetition_job_read(struct repetition_job *job);
