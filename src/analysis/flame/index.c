#include "analysis/flame/index.h"

#include "profile/stack_walk.h"

/* No picture has room for more. */
#define NAMES_MAX 8000000

struct first_use {
    uint32_t name, depth;
};

/* The distinct names of the current stack. */
struct name_path {
    VECTOR(struct first_use) uses;
    bool *has; /* by name */
};

/* `kept` frames are those of the stack that was added last. */
static void add_stack(struct flame_index *index, struct name_path *path, const id_vector *frames, size_t kept,
                      size_t skipped)
{
    struct index_step step = { 0 };

    for (; path->uses.len && vector_last(&path->uses)->depth >= kept; step.dropped++)
        path->has[path->uses.items[--path->uses.len].name] = false;
    for (size_t depth = MAX_OF(kept, skipped); depth < frames->len; depth++) {
        uint32_t name = frames->items[depth];

        if (path->has[name])
            continue;
        path->has[name] = true;
        vector_push(&path->uses, (struct first_use){ name, (uint32_t)depth });
        mapped_vector_push(&index->names, name);
        step.added++;
    }
    /* Most stacks of a recursive program have the names of their neighbours. */
    if (step.dropped || step.added || !index->steps.len)
        mapped_vector_push(&index->steps, step);
}

/* `numbers` is by tally. It has 1 for each hidden stack, and gets the stack's number plus 1. */
static bool number_stacks(struct flame_index *index, const struct profile *profile, size_t skipped,
                          uint32_t *numbers)
{
    CLEANUP(stack_walk_deinit) struct stack_walk walk;
    struct name_path path = { .has = memory_zeroed(name_table_count(profile->names), sizeof(bool)) };
    size_t kept = 0;

    stack_walk_init(&walk, &profile->tree, profile->names, profile->top);
    while (index->names.len < NAMES_MAX && stack_walk_next(&walk)) {
        kept = MIN_OF(kept, walk.kept);
        if (!numbers[profile->tree.nodes.items[walk.node].tally])
            continue;
        add_stack(index, &path, &walk.frames, kept, skipped);
        numbers[profile->tree.nodes.items[walk.node].tally] = (uint32_t)index->steps.len;
        kept = walk.frames.len;
    }
    free(path.has);
    vector_deinit(&path.uses);
    return index->names.len < NAMES_MAX;
}

static int compare_stacks(const void *left, const void *right)
{
    return ORDER_OF(((const struct hidden_stack *)left)->stack, ((const struct hidden_stack *)right)->stack);
}

/* Sorts the stacks of a rest, and sums those with one number. */
static void merge_stacks(struct flame *flame, struct flame_frame *rest)
{
    struct hidden_stack *stacks = flame->hidden.items + rest->first_hidden, *last = stacks;

    if (rest->hidden_count > 1)
        qsort(stacks, rest->hidden_count, sizeof(*stacks), compare_stacks);
    for (uint32_t i = 1; i < rest->hidden_count; i++) {
        if (stacks[i].stack != last->stack) {
            *++last = stacks[i];
            continue;
        }
        last->weight += stacks[i].weight;
        last->before += stacks[i].before;
    }
    rest->hidden_count = (uint32_t)(last + 1 - stacks);
}

void flame_index_hidden(struct flame *flame, const struct profile *profile, size_t skipped)
{
    if (!flame->hidden.len)
        return;

    const struct stack_node *nodes = profile->tree.nodes.items;
    CLEANUP(memory_release)
    uint32_t *numbers = memory_zeroed(profile->tree.tallies.len + 1, sizeof(*numbers));

    vector_for_each (hidden, &flame->hidden)
        numbers[hidden->stack = nodes[hidden->stack].tally] = 1;
    if (!number_stacks(&flame->index, profile, skipped, numbers)) {
        mapped_vector_deinit(&flame->hidden);
        flame->index.steps.len = flame->index.names.len = 0;
        return;
    }
    vector_for_each (hidden, &flame->hidden)
        hidden->stack = numbers[hidden->stack] - 1;
    vector_for_each (frame, &flame->frames) {
        if (frame->hidden_count)
            merge_stacks(flame, frame);
    }
}
