/* The only place that starts threads. */
#pragma once

#include "base/error.h"

struct pool_task {
    unsigned threads;
    /* Runs once on each thread. The work must not depend on how many there are. */
    void (*work)(void *context);
    /* Called about ten times a second on the caller's thread. May be NULL. */
    void (*tick)(void *context);
    void *context;
};

/* Returns when all threads have ended. Makes do with fewer threads, and fails only if it gets none. */
struct error *worker_pool_run(const struct pool_task *task);

/* For --stats: adds the time since `start` to the total of work that threads can do in parallel. */
void worker_pool_count_work(double start);
/* That total, over all threads so far. */
double worker_pool_work_seconds(void);
