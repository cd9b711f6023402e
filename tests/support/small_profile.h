/* Profiles that a test builds by hand. */
#pragma once

#include "profile/profile.h"
#include "support/testing.h"

static inline struct profile small_profile(void)
{
    struct profile profile;

    profile_init(&profile, name_table_create());
    return profile;
}

static inline void small_profile_deinit(struct profile *profile)
{
    struct name_table *names = profile->names;

    profile_deinit(profile);
    name_table_destroy(names);
}

/* Finds or adds the node of a stack such as `main;f`. */
static inline uint32_t small_stack(struct profile *profile, const char *stack)
{
    uint32_t node = STACK_ROOT;

    for (struct slice rest = slice_from_string(stack); rest.len;)
        node = stack_tree_child(&profile->tree, node,
                                name_table_intern(profile->names, slice_take_until(&rest, ';')));
    return node;
}

static inline void small_add(struct profile *profile, const char *stack, uint64_t weight)
{
    stack_tree_add(&profile->tree, small_stack(profile, stack), (struct tally){ weight, 1 });
}

static inline uint64_t small_weight(struct profile *profile, const char *stack)
{
    const struct tally *tally = stack_tree_tally(&profile->tree, small_stack(profile, stack));

    return tally ? tally->weight : 0;
}

/* Appends a sample of the thread `tid` to the profile's only timeline. */
static inline void small_record(struct profile *profile, const char *stack, int32_t tid,
                                struct timed_sample sample)
{
    if (!profile->timelines.len)
        vector_push(&profile->timelines, (struct timeline){ 0 });
    sample.node = small_stack(profile, stack);
    sample.labels = labels_intern(profile->names, (struct labels){ .tid = tid });
    timeline_append(profile->timelines.items, &sample, 1);
}
