/* Reads a command's inputs into one profile, and tells the user how that went. */
#pragma once

#include "cli/job_settings.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "engine/engine.h"

#include <pthread.h>

struct job {
    const struct job_settings *settings;
    struct name_table *names;
    struct input_result *results; /* one per input, without its profile */
    struct progress progress;
    double start, read_end, merge_end;

    pthread_mutex_t lock; /* guards the rest while the engine runs */
    struct profile profile;
    struct error *error;
};

void job_init(struct job *job, const struct job_settings *settings);
void job_deinit(struct job *job);

/* Unless it returns STATUS_NO_RESULT, `profile` is selected and ready to be written. */
enum exit_status job_read(struct job *job);

/* Prints --stats, if they are asked for, once the result is written. */
void job_print_stats(const struct job *job, uint64_t stacks);
