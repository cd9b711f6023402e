/* The threads and address spaces of a recording, as they are at one moment. Only the serial step changes
 * them. */
#pragma once

#include "base/threshold.h"
#include "formats/perf_data/address_space.h"
#include "formats/perf_data/metadata.h"

#define RECENT_TASKS THRESHOLD(1024, 2)

enum task_life {
    TASK_UNSEEN,
    TASK_RUNNING,
    TASK_EXITED
};

/* By id: that thread, and that process. */
struct machine_task {
    char comm[16];
    bool has_comm;
    uint8_t life; /* an enum task_life */
    int32_t id;
    int32_t pid; /* of a running thread */

    uint32_t threads;   /* that are known to run */
    uint32_t dump;      /* the index of its jitdump in `images`, plus 1; or 0 */
    uint64_t exit_time; /* of its latest thread to exit */
    struct address_space *space;
};

struct process_exit {
    int32_t pid;
    uint64_t time;
};

struct known_image {
    struct mapping mapping; /* for its number */
    struct slice identity;  /* tells it from others with the same path */
};

struct machine {
    struct metadata *metadata;
    const struct debug_paths *paths;
    struct timespec recorded_at;
    struct address_space *kernel_space;
    struct id_map task_indexes, image_indexes;
    VECTOR(struct machine_task) tasks;
    VECTOR(struct known_image) images;
    bool has_jit_dumps;
    VECTOR(struct process_exit) exits; /* from `exits_done` on, they still have their maps */
    size_t exits_done;
    uint32_t recent_tasks[RECENT_TASKS]; /* by the low bits of an id: an index of `tasks`, which may be
                                            another's */
};

void machine_deinit(struct machine *machine);

struct machine_task *machine_find_task(struct machine *machine, int32_t id);

/* Valid until the next call of any function here. */
static inline struct machine_task *machine_task(struct machine *machine, int32_t id)
{
    uint32_t index = machine->recent_tasks[(uint32_t)id % RECENT_TASKS];

    return LIKELY(index < machine->tasks.len && machine->tasks.items[index].id == id)
               ? &machine->tasks.items[index]
               : machine_find_task(machine, id);
}

/* Notes that the thread runs, so that its process keeps its maps. */
void machine_see_thread(struct machine *machine, int32_t pid, int32_t tid);

/* Follows a COMM, FORK, EXIT, MMAP, MMAP2 or KSYMBOL record, and passes over any other. */
void machine_apply(struct machine *machine, struct slice record);

/* Maps the functions that the process's jitdump has up to `time`. Only needed if `has_jit_dumps`. */
void machine_follow_jit(struct machine *machine, int32_t pid, uint64_t time);
