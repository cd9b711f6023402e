#include "engine/merger.h"

struct early_outcome {
    uint64_t chunk_number;
    struct outcome outcome;
};

void merger_init(struct merger *merger, struct name_table *names)
{
    *merger = (struct merger){ 0 };
    pthread_mutex_init(&merger->outcome_lock, NULL);
    pthread_mutex_init(&merger->profile_lock, NULL);
    shared_tree_init(&merger->stacks);
    profile_init(&merger->profile, names);
}

void merger_deinit(struct merger *merger)
{
    pthread_mutex_destroy(&merger->outcome_lock);
    pthread_mutex_destroy(&merger->profile_lock);
    outcome_deinit(&merger->outcome);
    vector_deinit(&merger->early);
    profile_deinit(&merger->profile);
    timeline_deinit(&merger->timeline);
    shared_tree_deinit(&merger->stacks);
}

/* Keeps `early` sorted. Chunks finish nearly in order, so the place is near the end. */
static void insert_early(struct merger *merger, struct early_outcome entry)
{
    size_t place = merger->early.len;

    vector_push(&merger->early, entry);
    for (; place && merger->early.items[place - 1].chunk_number > entry.chunk_number; place--)
        merger->early.items[place] = merger->early.items[place - 1];
    merger->early.items[place] = entry;
}

void merger_add_outcome(struct merger *merger, uint64_t chunk_number, struct outcome *outcome)
{
    bool is_refused = outcome->refusal;
    size_t done = 0;

    pthread_mutex_lock(&merger->outcome_lock);
    insert_early(merger, (struct early_outcome){ chunk_number, *outcome });
    *outcome = (struct outcome){ 0 };
    for (; done < merger->early.len && merger->early.items[done].chunk_number == merger->next_chunk; done++) {
        outcome_append(&merger->outcome, &merger->early.items[done].outcome);
        merger->next_chunk++;
    }
    merger->early.len -= done;
    if (done)
        memmove(merger->early.items, merger->early.items + done,
                merger->early.len * sizeof(*merger->early.items));
    if (is_refused || merger->outcome.refusal)
        merger->is_refused = true;
    pthread_mutex_unlock(&merger->outcome_lock);
}

/* Event details arrive with the last chunk, so they are filled in later. */
static void list_events_with_stacks(struct profile *profile)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    CLEANUP(memory_release) bool *has_stacks = memory_zeroed(profile->tree.nodes.len, sizeof(bool));

    for (size_t i = profile->tree.nodes.len; --i > STACK_ROOT;) {
        has_stacks[nodes[i].parent] |= has_stacks[i] || nodes[i].tally;
        if (nodes[i].parent == STACK_ROOT && has_stacks[i])
            event_table_get(&profile->events, nodes[i].frame, (struct position){ .offset = i })->is_chosen =
                true;
    }
}

void merger_shed_tree(struct merger *merger, size_t node_limit,
                      void (*take)(void *context, struct profile *profile), void *context)
{
    struct profile *profile = &merger->profile;

    pthread_mutex_lock(&merger->profile_lock);
    if (merger->stacks.nodes.used > node_limit && !merger->timeline.len) {
        shared_tree_take(&merger->stacks, &profile->tree);
        list_events_with_stacks(profile);
        take(context, profile);
        event_table_deinit(&profile->events);
        stack_tree_deinit(&profile->tree);
    }
    pthread_mutex_unlock(&merger->profile_lock);
}

void merger_add_timed_samples(struct merger *merger, const struct timed_sample *samples, size_t len,
                              range_vector *unmoved)
{
    pthread_mutex_lock(&merger->profile_lock);
    vector_push(unmoved, (struct timeline_range){ merger->timeline.len, len });
    timeline_append(&merger->timeline, samples, len);
    pthread_mutex_unlock(&merger->profile_lock);
}

bool merger_has_timeline(struct merger *merger)
{
    pthread_mutex_lock(&merger->profile_lock);

    bool has_samples = merger->timeline.len;
    pthread_mutex_unlock(&merger->profile_lock);
    return has_samples;
}

size_t merger_add_tree(struct merger *merger, struct stack_tree *tree, range_vector *unmoved)
{
    id_vector places = { 0 };
    size_t added = shared_tree_add(&merger->stacks, tree, &places);
    if (unmoved->len) {
        pthread_mutex_lock(&merger->profile_lock);
        vector_for_each (range, unmoved)
            timed_samples_move(merger->timeline.samples + range->first, range->len, places.items);
        pthread_mutex_unlock(&merger->profile_lock);
    }
    unmoved->len = 0;
    vector_deinit(&places);
    stack_tree_clear(tree);
    return added;
}
