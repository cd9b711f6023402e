/* The threads and address spaces of a recording, as they are at one moment. Only the serial step changes
 * them. */
#pragma once

#include "formats/perf_data/address_space.h"
#include "formats/perf_data/metadata.h"

/* By id: the name of that thread, and the space of that process. */
struct machine_task {
    char comm[16];
    bool has_comm;
    uint32_t dump; /* the index of its jitdump in `images`, plus 1; or 0 */
    struct address_space *space;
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
};

void machine_deinit(struct machine *machine);

/* Valid until the next call of either function. */
struct machine_task *machine_task(struct machine *machine, int32_t id);

/* Follows a COMM, FORK, MMAP, MMAP2 or KSYMBOL record, and passes over any other. */
void machine_apply(struct machine *machine, struct slice record);

/* Maps the functions that the process's jitdump has up to `time`. Only needed if `has_jit_dumps`. */
void machine_follow_jit(struct machine *machine, int32_t pid, uint64_t time);
