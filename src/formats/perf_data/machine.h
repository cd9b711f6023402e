/* The threads and address spaces of a recording, as they are at one moment. Only the serial step changes
 * them. A sample holds on to its spaces, and a change makes a new space, so workers
 * read without locks. */
#pragma once

#include <stdatomic.h>

#include "formats/perf_data/metadata.h"
#include "symbols/image.h"

struct mapping {
    uint64_t start, end;
    uint64_t bias;   /* address less place in the image */
    uint32_t number; /* of the image, unique within the program */
    struct image *image;
};

struct address_space {
    atomic_uint holders;
    uint32_t number;                 /* unique within the program, and never 0 */
    VECTOR(struct mapping) mappings; /* sorted, and never overlapping */
};

/* All three take NULL, for a space with nothing in it. */
struct address_space *address_space_hold(struct address_space *space);
void address_space_release(struct address_space *space);
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/* By id: the name of that thread, and the space of that process. */
struct machine_task {
    char comm[16];
    bool has_comm;
    struct address_space *space;
};

struct machine {
    struct metadata *metadata;
    const struct debug_paths *paths;
    time_t recorded_at;
    struct address_space *kernel_space;
    struct id_map task_indexes, image_indexes;
    VECTOR(struct machine_task) tasks;
    VECTOR(struct mapping) images; /* for their numbers */
};

void machine_deinit(struct machine *machine);

/* Valid until the next call of either function. */
struct machine_task *machine_task(struct machine *machine, int32_t id);

/* Follows a COMM, FORK, MMAP, MMAP2 or KSYMBOL record, and passes over any other. */
void machine_apply(struct machine *machine, struct slice record);
