/* Reads a command's inputs into one profile, and tells the user how that went. */
#pragma once

#include "analysis/recent_samples.h"
#include "cli/job_settings.h"
#include "cli/job_stats.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "engine/engine.h"
#include "output/output_file.h"

#include <pthread.h>

struct job {
    const struct job_settings *settings;
    struct name_table *names;
    struct input_result *results; /* one per input, without its profile */
    struct progress progress;
    void (*tick)(void *context); /* if set, called about ten times a second in place of showing progress */
    void (*end_ticks)(void *context); /* if set, called after the last tick and before any message */
    void *tick_context;
    void (*take_apart)(void *context, struct input_result *result); /* see job_read_apart() */
    void *apart_context;
    _Atomic uint64_t arrivals; /* rises whenever a live job gets samples */
    struct job_stats stats;

    pthread_mutex_t lock; /* guards the rest while the engine is reading */
    struct profile profile;
    struct recent_samples recent; /* holds the stacks until the end, if a live job needs their times */
    struct error *error;
};

void job_init(struct job *job, const struct job_settings *settings);
void job_deinit(struct job *job);

/* Unless it returns STATUS_NO_RESULT, `profile` is selected and ready to be written. */
enum exit_status job_read(struct job *job);
/* Unless there is an `error`, opens the output and then does job_read(): the input may be a pipe that cannot
 * be read again. */
enum exit_status job_start(struct job *job, struct error *error, struct output_file *output);

/* Only reads, and adds nothing to `profile`: each input that is not refused goes to `take`, perhaps on
 * several threads at once. The caller tells the user about the `results`. */
struct error *job_read_apart(struct job *job, void (*take)(void *context, struct input_result *result),
                             void *context);

enum event_choice job_event_choice(const struct job_settings *settings);
/* Takes a profile from being read to being selected, with whole weights. */
struct error *job_finish_profile(const struct job_settings *settings, struct profile *profile,
                                 unsigned threads, struct outcome *notes);

/* Whether the input was neither refused nor empty. */
bool job_has_read(const struct job *job, size_t input);
/* The format of the first input that job_has_read(), or NULL if there is none. */
const struct format *job_first_format(const struct job *job);

/* For a tick of a live job: initialises `copy` to the selected profile of what has been read so far. */
struct error *job_take_snapshot(struct job *job, struct profile *copy);

/* Ends a command whose result is written, unless there is an `error`: commits the file, prints --stats, and
 * returns the final status. */
enum exit_status job_finish(const struct job *job, struct error *error, struct output_file *output,
                            enum exit_status status);
