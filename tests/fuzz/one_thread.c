/* The linker puts this in the place of the pool of workers, since under a sanitizer a new thread costs more
 * than reading a small input. */
#include <stddef.h>

#include "engine/worker_pool.h"

struct error *run_on_this_thread(const struct pool_task *task) __asm__("__wrap_worker_pool_run");

struct error *run_on_this_thread(const struct pool_task *task)
{
    task->work(task->context);
    return NULL;
}
