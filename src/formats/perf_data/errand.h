/* Work that the serial step hands to a worker with its next chunk, so that it is done in parallel. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* What a recording's errands share. */
struct errands {
    pthread_mutex_t lock; /* for `has_progressed` */
    pthread_cond_t has_progressed;
    atomic_uint running; /* handed out and not done */
};

/* The first member of whatever `run` works on. An errand never waits for the serial step. */
struct errand {
    void (*run)(struct errand *errand);
    struct errands *all;
    atomic_bool is_done; /* from then on, the serial step may read its results or free it */
};

void errands_init(struct errands *all);
void errands_deinit(struct errands *all);

/* Returns `errand`, which a worker must now be given. */
struct errand *errands_hand_out(struct errands *all, struct errand *errand, void (*run)(struct errand *));

/* For that worker. */
void errand_run(struct errand *errand);

/* These block, so the caller must not have an errand that it has yet to pass on. */
void errand_wait(const struct errand *errand);
void errands_wait_for_all(struct errands *all);
