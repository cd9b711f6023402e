#include "profile/profile.h"

#include "base/limits.h"
#include "profile/frame.h"

void profile_init(struct profile *profile, struct name_table *names)
{
    *profile = (struct profile){ .names = names };
    stack_tree_init(&profile->tree);
}

void profile_deinit(struct profile *profile)
{
    stack_tree_deinit(&profile->tree);
    event_table_deinit(&profile->events);
    vector_for_each (timeline, &profile->timelines)
        timeline_deinit(timeline);
    vector_deinit(&profile->timelines);
}

static void move_samples(struct profile *profile, const uint32_t *places)
{
    vector_for_each (timeline, &profile->timelines)
        timed_samples_move(timeline->samples, timeline->len, places);
}

void profile_replace_tree(struct profile *profile, struct stack_tree tree, const uint32_t *places)
{
    move_samples(profile, places);
    stack_tree_deinit(&profile->tree);
    profile->tree = tree;
}

void frame_map_init(struct frame_map *map, const struct name_table *names)
{
    *map = (struct frame_map){ memory_zeroed(name_table_count(names), sizeof(*map->spans)) };
}

void frame_map_deinit(struct frame_map *map)
{
    free(map->spans);
    vector_deinit(&map->frames);
}

void frame_map_add(struct frame_map *map, uint32_t old, uint32_t frame)
{
    if (!map->spans[old].is_replaced)
        map->spans[old] = (struct frame_span){ true, (uint32_t)map->frames.len };
    map->spans[old].len++;
    vector_push(&map->frames, frame);
}

static bool changes_any(const struct profile *profile, const struct frame_map *map)
{
    vector_for_each (node, &profile->tree.nodes) {
        struct frame_span span = map->spans[node->frame];

        if (span.is_replaced && (span.len != 1 || map->frames.items[span.first] != node->frame))
            return true;
    }
    return false;
}

void profile_map_frames(struct profile *profile, const struct frame_map *map)
{
    if (!changes_any(profile, map))
        return;

    const struct stack_tree *old = &profile->tree;
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(old->nodes.len, sizeof(*places));
    struct stack_tree tree;

    stack_tree_init(&tree);
    for (uint32_t i = 1; i < old->nodes.len; i++) {
        struct stack_node node = old->nodes.items[i];
        struct frame_span span = map->spans[node.frame];

        places[i] =
            span.is_replaced ? places[node.parent] : stack_tree_child(&tree, places[node.parent], node.frame);
        for (uint32_t j = 0; j < span.len; j++)
            places[i] = stack_tree_child(&tree, places[i], map->frames.items[span.first + j]);
        if (node.tally)
            stack_tree_add(&tree, places[i], *stack_tree_tally(old, i));
    }
    profile->top = places[profile->top];
    profile_replace_tree(profile, tree, places);
}

void profile_merge_frames(struct profile *profile, unsigned fields)
{
    struct name_table *names = profile->names;
    uint32_t count = name_table_count(names);
    CLEANUP(frame_map_deinit) struct frame_map map;
    CLEANUP(memory_release) uint32_t *reduced = memory_zeroed(count, sizeof(*reduced));
    CLEANUP(id_map_deinit) struct id_map first_with = { 0 };
    CLEANUP(id_map_deinit) struct id_map shared = { 0 };

    frame_map_init(&map, names);
    vector_for_each (node, &profile->tree.nodes) {
        uint32_t id = node->frame;

        if (!id || reduced[id] || name_table_type(names, id) == ID_LABELS)
            continue;
        reduced[id] = frame_intern(names, frame_get(names, id), fields);
        if (id_map_intern(&first_with, reduced[id], id) != id)
            id_map_intern(&shared, reduced[id], 1);
    }
    /* A frame that collides with no other keeps its fields, which a later result may need. */
    for (uint32_t id = 1; id < count; id++) {
        if (reduced[id] && id_map_get(&shared, reduced[id]))
            frame_map_add(&map, id, reduced[id]);
    }
    if (map.frames.len)
        profile_map_frames(profile, &map);
}

struct error *profile_absorb(struct profile *profile, struct profile *from)
{
    id_vector places = { 0 };

    if (!event_table_merge(&profile->events, &from->events))
        return error_create(ERROR_FAILED, "over all inputs, the " WEIGHT_LIMIT_MESSAGE);
    /* The smaller tree is the one that is copied, unless there are timelines: their node numbers would have
     * to be rewritten for each further input. */
    bool is_swapped = profile->tree.nodes.len < from->tree.nodes.len && !profile->timelines.len;
    if (is_swapped) {
        struct stack_tree larger = from->tree;

        from->tree = profile->tree;
        profile->tree = larger;
    }
    stack_tree_merge(&profile->tree, &from->tree, &places);
    if (!is_swapped)
        move_samples(from, places.items);
    vector_for_each (timeline, &from->timelines)
        vector_push(&profile->timelines, *timeline);
    from->timelines.len = 0;
    vector_deinit(&places);
    return NULL;
}

static int compare_inputs(const void *left, const void *right)
{
    return ORDER_OF(((const struct timeline *)left)->input, ((const struct timeline *)right)->input);
}

bool profile_has_chosen(const struct profile *profile, uint32_t event)
{
    uint32_t index = id_map_get(&profile->events.indexes, event);

    return index && profile->events.events.items[index - 1].is_chosen;
}

/* The first event that is not secondary, or else the commonest. */
static const struct event *default_event(const struct event_table *table)
{
    const struct event *commonest = NULL;

    vector_for_each (event, &table->events) {
        if (event->name == NAME_NONE || !event->is_chosen)
            continue;
        if (!event->is_secondary)
            return event;
        if (!commonest || event->seen > commonest->seen)
            commonest = event;
    }
    return commonest;
}

void profile_choose_events(struct profile *profile, enum event_choice choice)
{
    event_table_sort(&profile->events);
    vector_sort(&profile->timelines, compare_inputs);
    if (choice != EVENTS_FIRST)
        return;

    const struct event *chosen = default_event(&profile->events);
    vector_for_each (event, &profile->events.events)
        event->is_chosen &= event->name == NAME_NONE || event == chosen;
}

struct error *profile_check_events(const struct profile *profile)
{
    uint64_t total = 0;

    vector_for_each (event, &profile->events.events) {
        if (!event->is_chosen)
            continue;
        if (event->refusal && event->name == NAME_NONE)
            return error_create(ERROR_FAILED, "cannot weigh the samples by time: %s", event->refusal);
        if (event->refusal)
            return error_create(ERROR_FAILED, "cannot weigh '%s' by time: %s",
                                name_table_get(profile->names, event->name).data, event->refusal);
        if (__builtin_add_overflow(total, event->weight, &total))
            return error_create(ERROR_FAILED, "over all events, the " WEIGHT_LIMIT_MESSAGE);
    }
    return NULL;
}

/* Where the stacks of the event called `name` go in `result`. */
static uint32_t place_event(struct profile *profile, struct stack_tree *result, uint32_t name, bool apart)
{
    if (!profile_has_chosen(profile, name))
        return STACK_NONE;
    return apart && name != NAME_NONE ? stack_tree_child(result, STACK_ROOT, name) : STACK_ROOT;
}

static void rebuild_from_chosen_events(struct profile *profile, bool apart)
{
    struct stack_tree *tree = &profile->tree, result;
    uint32_t *places = memory_zeroed(tree->nodes.len, sizeof(*places));

    stack_tree_init(&result);
    for (uint32_t i = 1; i < tree->nodes.len; i++) {
        struct stack_node node = tree->nodes.items[i];

        if (node.parent == STACK_ROOT)
            places[i] = place_event(profile, &result, node.frame, apart);
        else if (places[node.parent] == STACK_NONE)
            places[i] = STACK_NONE;
        else
            places[i] = stack_tree_child(&result, places[node.parent], node.frame);
        if (node.tally && places[i] != STACK_NONE)
            stack_tree_add(&result, places[i], *stack_tree_tally(tree, i));
    }
    profile_replace_tree(profile, result, places);
    free(places);
}

static void keep_chosen_samples(const struct profile *profile, struct timeline *timeline)
{
    size_t kept = 0;

    for (size_t i = 0; i < timeline->len; i++) {
        if (profile_has_chosen(profile, labels_get(profile->names, timeline->samples[i].labels).event))
            timeline->samples[kept++] = timeline->samples[i];
    }
    timeline->len = kept;
}

struct error *profile_select(struct profile *profile, enum event_choice choice)
{
    struct error *error = profile_check_events(profile);
    if (error)
        return error;
    /* The usual case needs no copy of the tree. */
    if (profile->events.events.len == 1 && choice != EVENTS_APART) {
        profile->top = stack_tree_child(&profile->tree, STACK_ROOT, profile->events.events.items[0].name);
        return NULL;
    }
    rebuild_from_chosen_events(profile, choice == EVENTS_APART);
    vector_for_each (timeline, &profile->timelines)
        keep_chosen_samples(profile, timeline);
    return NULL;
}

uint32_t profile_first_event(const struct profile *profile)
{
    vector_for_each (event, &profile->events.events) {
        if (event->is_chosen && event->name != NAME_NONE)
            return event->name;
    }
    return NAME_NONE;
}

struct unit_set profile_units(const struct profile *profile)
{
    struct unit_set units = { 0 };

    vector_for_each (event, &profile->events.events) {
        if (event->is_chosen)
            unit_set_merge(&units, &event->units);
    }
    return units;
}

struct weight_unit profile_unit(const struct profile *profile)
{
    struct unit_set units = profile_units(profile);

    if (unit_set_is_mixed(&units))
        return (struct weight_unit){ UNIT_EVENTS, SLICE("mixed units") };
    return units.first.kind == UNIT_UNKNOWN ? UNIT_OF_SAMPLES : units.first;
}

struct tally profile_total(const struct profile *profile)
{
    struct tally total = { 0 };

    vector_for_each (tally, &profile->tree.tallies) {
        total.weight += tally->weight;
        total.samples += tally->samples;
    }
    return total;
}

uint64_t profile_round(struct profile *profile)
{
    uint64_t rounded = 0;

    vector_for_each (tally, &profile->tree.tallies) {
        rounded += tally->millionths > 0;
        tally->weight += tally->millionths >= MILLION / 2;
        tally->millionths = 0;
    }
    return rounded;
}
