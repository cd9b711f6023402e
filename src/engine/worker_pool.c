#include "engine/worker_pool.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/memory.h"

#define TICK_NANOSECONDS 100000000
/* Nothing recurses deeply, and many default stacks would not fit under a limit on address space. */
#define STACK_SIZE (1 * MIB)

static _Atomic uint64_t work_nanoseconds;

void worker_pool_count_work(double start)
{
    work_nanoseconds += (uint64_t)((clock_seconds() - start) * 1e9);
}

double worker_pool_work_seconds(void)
{
    return (double)work_nanoseconds / 1e9;
}

static void *run_thread(void *argument)
{
    const struct pool_task *task = argument;

    task->work(task->context);
    return NULL;
}

static void join_thread(const struct pool_task *task, pthread_t thread)
{
    while (task->tick) {
        struct timespec deadline;

        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += TICK_NANOSECONDS;
        deadline.tv_sec += deadline.tv_nsec / 1000000000;
        deadline.tv_nsec %= 1000000000;
        if (pthread_timedjoin_np(thread, NULL, &deadline) != ETIMEDOUT)
            return;
        task->tick(task->context);
    }
    pthread_join(thread, NULL);
}

struct error *worker_pool_run(const struct pool_task *task)
{
    CLEANUP(memory_release) pthread_t *threads = memory_zeroed(task->threads, sizeof(*threads));
    pthread_attr_t attributes;
    unsigned started = 0;
    int failure = 0;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    while (started < task->threads && !failure) {
        failure = pthread_create(&threads[started], &attributes, run_thread, (void *)task);
        started += !failure;
    }
    pthread_attr_destroy(&attributes);
    for (unsigned i = 0; i < started; i++)
        join_thread(task, threads[i]);
    errno = failure;
    return started ? NULL : error_create(ERROR_FAILED, "cannot start a thread: %m");
}
