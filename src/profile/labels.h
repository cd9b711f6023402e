/* Labels: what is known of a sample besides its stack, time and weight. Roots, filters and sort keys all come
 * from them. Few sets of labels are distinct, so each is interned, and a sample keeps only its id. */
#pragma once

#include "profile/name_table.h"

/* -1 is taken: perf prints it for a task that has exited. */
#define ID_UNKNOWN INT32_MIN

struct labels {
    int32_t pid, tid, cpu; /* or ID_UNKNOWN */
    int32_t thread_number; /* that a runtime gives its threads, and never uses twice; or ID_UNKNOWN */
    uint32_t comm, event;  /* name ids, or NAME_NONE */
    uint32_t input;        /* its index in the job */
    uint32_t others;       /* any further keys and values, from labels_add(); 0 if there are none */
};

#define NO_LABELS ((struct labels){ ID_UNKNOWN, ID_UNKNOWN, ID_UNKNOWN, ID_UNKNOWN })

uint32_t labels_intern(struct name_table *names, struct labels labels);

static inline struct labels labels_get(const struct name_table *names, uint32_t id)
{
    struct labels labels;

    name_table_get_record(names, id, &labels, sizeof(labels));
    return labels;
}

/* One of the further labels. */
struct other_label {
    uint32_t key, value;
    uint32_t earlier; /* the id of the label that was added before, or 0 */
};

static inline struct other_label label_get(const struct name_table *names, uint32_t id)
{
    struct other_label label;

    name_table_get_record(names, id, &label, sizeof(label));
    return label;
}

/* Returns `others` with one more label. Key and value are name ids. */
uint32_t labels_add(struct name_table *names, uint32_t others, uint32_t key, uint32_t value);

/* The value that was added last for the key, or NAME_NONE. */
uint32_t labels_find(const struct name_table *names, uint32_t others, uint32_t key);

/* Whether they are of the kernel's idle task. */
bool labels_are_idle(const struct name_table *names, struct labels labels);
