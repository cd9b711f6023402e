/* What was seen of each event. Zero is an empty table. Takes no locks. */
#pragma once

#include <stdbool.h>

#include "base/id_map.h"
#include "base/vector.h"
#include "profile/weight_unit.h"

/* Where a sample lies in a job. */
struct position {
    size_t input;
    uint64_t offset;
};

struct event {
    uint32_t name;          /* NAME_NONE for samples that name no event */
    struct position first;  /* of its first sample */
    uint64_t seen;          /* samples, before any filter */
    uint64_t weight;        /* of the samples that count, with fractions rounded up */
    uint64_t weight_before; /* likewise, on the first side of a comparison that is read as text */
    struct unit_set units;  /* of the samples that count */
    bool is_chosen;         /* by --event-filter, and later by profile_select() */
    bool is_secondary;      /* its format prefers another event, if the input has one */
    const char *refusal;    /* why it cannot be weighed as asked, or NULL; a static string */
};

/* Of several reasons the first in byte order stays, so that it does not matter which thread met which. */
static inline void event_refuse(struct event *event, const char *reason)
{
    if (!event->refusal || strcmp(reason, event->refusal) < 0)
        event->refusal = reason;
}

struct event_table {
    VECTOR(struct event) events;
    struct id_map indexes; /* name to index plus 1 */
};

void event_table_deinit(struct event_table *table);

/* Finds the event, or adds it as first seen at `position`. Adding one moves the others. */
struct event *event_table_find(struct event_table *table, uint32_t name, struct position position);

/* The same, and quick for the only event that most captures have. */
static inline struct event *event_table_get(struct event_table *table, uint32_t name,
                                            struct position position)
{
    if (LIKELY(table->events.len && table->events.items[0].name == name))
        return table->events.items;
    return event_table_find(table, name, position);
}

/* False if a sum of weights passes 64 bits. */
bool event_table_merge(struct event_table *table, const struct event_table *from);

/* Orders `events` by first sample. */
void event_table_sort(struct event_table *table);
