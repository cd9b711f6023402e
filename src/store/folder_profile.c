#include "store/folder_profile.h"

#include "store/graft.h"

/* Each thread has a tree of its own, which may grow as large as the result. */
#define THREADS_MAX 8

struct sum {
    struct stack_tree tree;
    struct graft graft;
    struct id_map relabelled; /* for the current file */
};

struct file_key {
    size_t key;
    uint32_t name;
};

struct adding {
    const struct selection *selection;
    struct name_table *names;
    id_vector event_names;
    VECTOR(struct file_key) keys;
    uint32_t input;
    bool relabels;
    struct sum sums[THREADS_MAX];
};

static uint32_t relabel(const struct adding *adding, struct sum *sum, size_t file, uint32_t id)
{
    uint32_t known = id_map_get(&sum->relabelled, id);
    if (known)
        return known;

    struct labels labels = labels_get(adding->names, id);
    labels.input = adding->input;
    vector_for_each (key, &adding->keys)
        labels.others = labels_add(
            adding->names, labels.others, key->name,
            name_table_intern(adding->names, keys_value(adding->selection->files.items[file], key->key)));
    return id_map_intern(&sum->relabelled, id, labels_intern(adding->names, labels));
}

static void add_file(void *context, const struct visited *visited)
{
    struct adding *adding = context;
    struct sum *sum = &adding->sums[visited->thread];
    const struct stack_tree *from = visited->tree;
    uint32_t top = stack_tree_child(&sum->tree, STACK_ROOT, adding->event_names.items[visited->event]);

    if (visited->is_new_tree)
        graft_start(&sum->graft, from);
    id_map_clear(&sum->relabelled);
    for (const struct record_stack *stack = visited->stacks; stack < visited->stacks + visited->count;
         stack++) {
        uint32_t node = graft_stack(&sum->graft, &sum->tree, top, from,
                                    adding->relabels ? from->nodes.items[stack->node].parent : stack->node);

        if (adding->relabels)
            node = stack_tree_child(
                &sum->tree, node, relabel(adding, sum, visited->file, from->nodes.items[stack->node].frame));
        stack_tree_add(&sum->tree, node, (struct tally){ stack->weight, stack->samples });
    }
}

static struct weight_unit own_unit(struct name_table *names, struct weight_unit unit)
{
    return (struct weight_unit){ unit.kind, name_table_get(names, name_table_intern(names, unit.name)) };
}

static void add_events(struct adding *adding, struct profile *own, bool weighs_samples, size_t input)
{
    const struct selection *selection = adding->selection;

    for (size_t i = 0; i < selection->events.len; i++) {
        const struct folder_event *stored = &selection->events.items[i];
        /* Among others, samples that name no event need a name to be told by. */
        bool is_unnamed = stored->flags & RECORD_IS_UNNAMED && selection->events.len == 1;
        uint32_t name = is_unnamed ? NAME_NONE : name_table_intern(adding->names, stored->name);
        struct event *event = event_table_find(&own->events, name, (struct position){ input, i });

        vector_push(&adding->event_names, name);
        event->seen += stored->samples;
        event->is_chosen |= stored->is_chosen;
        if (!stored->is_chosen)
            continue;
        event->weight += weighs_samples ? stored->samples : stored->weight;
        unit_set_add(&event->units,
                     weighs_samples ? UNIT_OF_SAMPLES : own_unit(adding->names, stored->units.first));
        if (!weighs_samples)
            unit_set_add(&event->units, own_unit(adding->names, stored->units.second));
    }
}

static void find_keys(struct adding *adding, const string_vector *names)
{
    size_t key;

    for (size_t i = 0; names && i < names->len; i++) {
        struct slice name = slice_from_string(names->items[i]);

        if (keys_find(&adding->selection->folder->state.facts.layout, name, &key))
            vector_push(&adding->keys, (struct file_key){ key, name_table_intern(adding->names, name) });
    }
}

struct error *folder_profile_add(struct profile *profile, const struct selection *selection,
                                 struct visit visit, size_t input)
{
    bool needs_input = visit.shape->needs.labels & 1U << FIELD_INPUT;
    struct adding adding = { selection, profile->names, .input = needs_input ? (uint32_t)input : 0 };
    CLEANUP(profile_deinit) struct profile own;

    profile_init(&own, profile->names);
    add_events(&adding, &own, visit.weighs_samples, input);
    find_keys(&adding, visit.keys);
    adding.relabels = adding.keys.len || adding.input;
    visit.threads = MIN_OF(visit.threads, THREADS_MAX);
    visit.take = add_file;
    visit.context = &adding;
    for (unsigned i = 0; i < visit.threads; i++)
        stack_tree_init(&adding.sums[i].tree);

    struct error *error = selection_visit(selection, &visit);
    if (!error)
        error = profile_absorb(profile, &own);
    for (struct sum *sum = adding.sums; sum < adding.sums + visit.threads; sum++) {
        CLEANUP(profile_deinit) struct profile part = { profile->names, sum->tree };

        graft_deinit(&sum->graft);
        id_map_deinit(&sum->relabelled);
        if (!error)
            error = profile_absorb(profile, &part);
    }
    vector_deinit(&adding.event_names);
    vector_deinit(&adding.keys);
    return error;
}
