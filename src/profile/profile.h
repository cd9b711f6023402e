/* The stacks of one input or of a whole job. The way from the tree's root to a weight leads through the
 * event, then through the frames and last, if the job keeps samples apart by labels, through a set of those.
 * Which event counts is known only once all input is read, and profile_select() then takes the events' level
 * away. */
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
    EVENTS_FIRST,  /* the event of the first sample, unless that is a secondary one */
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

/* What each frame becomes: any number of frames, caller first. */
struct frame_map {
    struct frame_span {
        bool is_replaced;    /* otherwise the frame stays */
        uint32_t first, len; /* in `frames` */
    } * spans;               /* by id, for those that the name table had at the start */
    id_vector frames;
};

void frame_map_init(struct frame_map *map, const struct name_table *names);
void frame_map_deinit(struct frame_map *map);
/* Adds to what `old` becomes. The calls for one frame must follow one another. */
void frame_map_add(struct frame_map *map, uint32_t old, uint32_t frame);

/* Replaces frames. Stacks that become equal are summed. */
void profile_map_frames(struct profile *profile, const struct frame_map *map);

/* Makes one frame of those that differ only in other fields than these, for a result that needs less than was
 * kept. */
void profile_merge_frames(struct profile *profile, unsigned fields);

/* Keeps the stacks and the samples of the chosen events. */
struct error *profile_select(struct profile *profile, enum event_choice choice);

/* Rounds the weight of each stack. Returns how many had a fraction. */
uint64_t profile_round(struct profile *profile);

/* The first chosen event that has a name, or NAME_NONE. */
uint32_t profile_first_event(const struct profile *profile);

/* The units of the chosen events. */
struct unit_set profile_units(const struct profile *profile);
/* The unit to show beside the weights. */
struct weight_unit profile_unit(const struct profile *profile);

/* The sum of all stacks, after profile_select(). */
struct tally profile_total(const struct profile *profile);
