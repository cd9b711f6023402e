/* The stacks of one input or of a whole job. Which event counts is known only once all input is read, so
 * until profile_select() the first level of the tree holds the events, each with its stacks below. */
#pragma once

#include "base/error.h"
#include "profile/event_table.h"
#include "profile/name_table.h"
#include "profile/stack_tree.h"

struct profile {
    struct name_table *names; /* borrowed */
    struct stack_tree tree;
    struct event_table events;
    uint32_t top; /* after profile_select(), the result is what lies below this node */
};

enum event_choice {
    EVENTS_FIRST,  /* the event of the first sample */
    EVENTS_JOINED, /* all that were counted, as one */
    EVENTS_APART,  /* all, each under a frame with its name */
};

void profile_init(struct profile *profile, struct name_table *names);
void profile_deinit(struct profile *profile);

/* Adds `from`, which shares the name table and is of no use afterwards. */
struct error *profile_absorb(struct profile *profile, struct profile *from);

/* Keeps the stacks of the chosen events and those that name none. Afterwards the events are in the order
 * of their first samples. */
struct error *profile_select(struct profile *profile, enum event_choice choice);

/* Rounds the weight of each stack. Returns how many had a fraction. */
uint64_t profile_round(struct profile *profile);

/* Of a selected profile. */
struct tally profile_total(const struct profile *profile);
