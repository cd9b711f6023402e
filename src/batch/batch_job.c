#include "batch/batch_job.h"

#include <sys/resource.h>

#include "base/threshold.h"
#include "batch/spill.h"

#define FAN_IN_MAX THRESHOLD(64, 3)

size_t batch_fan_in(const struct batch *batch)
{
    size_t threads = batch->options.engine.threads,
           fan_in = batch->options.memory_limit / 2 / threads / SPILL_MEMORY;
    struct rlimit files = { 1024, 1024 };

    getrlimit(RLIMIT_NOFILE, &files);
    fan_in = MIN_OF(fan_in, files.rlim_cur / 2 / threads);
    return MAX_OF(MIN_OF(fan_in, FAN_IN_MAX), 2);
}

bool batch_check(struct batch *batch, struct error *error)
{
    pthread_mutex_lock(&batch->lock);
    error_keep_first(&batch->error, error);

    bool goes_on = !batch->error;
    pthread_mutex_unlock(&batch->lock);
    return goes_on;
}
