/* The stacks of one input or of a whole job. Which event counts is known only once all input is read, so
 * until profile_select() the first level of the tree holds the events, each with its stacks below. */
#pragma once

#include "base/error.h"
#include "profile/event_table.h"
#include "profile/name_table.h"
#include "profile/timeline.h"

struct profile {
    struct name_table *names; /* borrowed */
    struct stack_tree tree;
    struct event_table events;
    VECTOR(struct timeline) timelines; /* one per input, if they were asked for */
    uint32_t top;                      /* after profile_select(), the result is what lies below this node */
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

/* Once all inputs are in: orders the events by first sample and the timelines by input, and settles which
 * events count. Samples that name none always do. */
void profile_choose_events(struct profile *profile, enum event_choice choice);
bool profile_has_chosen(const struct profile *profile, uint32_t event);

/* An error if the chosen events cannot be weighed as asked. profile_select() checks this too. */
struct error *profile_check_events(const struct profile *profile);

/* Takes over `tree`, in which the stack of the old node N is `places[N]`. */
void profile_replace_tree(struct profile *profile, struct stack_tree tree, const uint32_t *places);

/* Keeps the stacks and the moments of the chosen events. */
struct error *profile_select(struct profile *profile, enum event_choice choice);

/* Rounds the weight of each stack. Returns how many had a fraction. */
uint64_t profile_round(struct profile *profile);

/* Of a selected profile. */
struct tally profile_total(const struct profile *profile);
