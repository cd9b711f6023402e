#include "batch/file_result.h"

#include "base/hash.h"
#include "store/stack_lines.h"

/* The events of a profile, as a record has them. */
struct labelling {
    const struct profile *profile;
    const struct format *format;
    struct record record;
    struct arena labels;
    struct id_map by_name, by_label; /* indexes in the record, plus 1 */
};

static void labelling_deinit(struct labelling *labelling)
{
    record_deinit(&labelling->record);
    arena_deinit(&labelling->labels);
    id_map_deinit(&labelling->by_name);
    id_map_deinit(&labelling->by_label);
}

/* Valid until the next call. */
static struct record_event *event_named(struct labelling *labelling, uint32_t name)
{
    struct record *record = &labelling->record;
    uint32_t index = id_map_get(&labelling->by_name, name);

    if (index)
        return &record->events.items[index - 1];

    CLEANUP(buffer_deinit) struct buffer label = { 0 };
    const char *unnamed = labelling->format->event_label ? labelling->format->event_label : "samples";
    record_append_label(&label,
                        name ? name_table_get(labelling->profile->names, name) : slice_from_string(unnamed));
    index = id_map_intern(&labelling->by_label, hash_slice(buffer_slice(&label)),
                          (uint32_t)record->events.len + 1);
    if (index > record->events.len)
        vector_push(&record->events,
                    (struct record_event){ arena_copy(&labelling->labels, buffer_slice(&label)),
                                           name ? 0 : RECORD_IS_UNNAMED });
    return &record->events.items[id_map_intern(&labelling->by_name, name, index) - 1];
}

static struct slice label_of(void *labelling, uint32_t name)
{
    return event_named(labelling, name)->label;
}

void file_result_deinit(struct file_result *result)
{
    batch_remove_spills(&result->spills);
}

struct error *file_result_spill(struct file_result *result, struct batch *batch,
                                const struct profile *profile, const struct format *format)
{
    CLEANUP(labelling_deinit) struct labelling labelling = { profile, format };

    return stack_lines_write(profile, batch_add_spill(batch, &result->spills), label_of, &labelling);
}

/* Gives each event of the record its stacks. */
static void list_stacks(struct labelling *labelling)
{
    const struct stack_tree *tree = &labelling->profile->tree;
    struct record *record = &labelling->record;
    CLEANUP(memory_release) uint32_t *events = memory_zeroed(tree->nodes.len, sizeof(*events));

    for (uint32_t i = 1; i < tree->nodes.len; i++) {
        struct stack_node node = tree->nodes.items[i];
        const struct record_event *own =
            node.parent == STACK_ROOT ? event_named(labelling, node.frame) : NULL;

        events[i] = own ? (uint32_t)(own - record->events.items) : events[node.parent];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each stack is under an event */
        record->events.items[events[i]].len += node.tally != 0;
    }
    vector_for_each (event, &record->events) {
        event->first = record->stacks.len;
        record->stacks.len += event->len;
        event->len = 0;
    }
    vector_reserve(&record->stacks, record->stacks.len);
    for (uint32_t i = 1; i < tree->nodes.len; i++) {
        struct record_event *event = &record->events.items[events[i]];
        const struct tally *tally = stack_tree_tally(tree, i);

        if (tally)
            record->stacks.items[event->first + event->len++] =
                (struct record_stack){ i, tally->weight, tally->samples };
    }
}

struct merging {
    const struct labelling *labelling;
    struct packer *packer;
    struct entry *entry;
};

static void describe(void *context, struct record_event *event)
{
    const struct labelling *labelling = ((struct merging *)context)->labelling;
    uint32_t index = id_map_get(&labelling->by_label, hash_slice(event->label));

    if (!index)
        return;
    event->flags = labelling->record.events.items[index - 1].flags;
    event->units = labelling->record.events.items[index - 1].units;
}

static struct error *take_part(void *context, const struct file_stacks *stacks)
{
    struct merging *merging = context;

    return packer_add(merging->packer, &merging->entry->parts, stacks);
}

static struct error *store_spills(struct file_result *result, struct batch *batch,
                                  struct labelling *labelling, struct entry *entry)
{
    struct merging merging = { labelling, &batch->packer, entry };
    struct error *error = file_result_spill(result, batch, labelling->profile, labelling->format);

    if (!error)
        error = batch_reduce_spills(batch, &result->spills);
    return error ? error
                 : stack_lines_read(
                       result->spills.items, result->spills.len,
                       &(struct line_reading){ .is_coded = true,
                                               .memory = batch->packer.memory / batch->options.engine.threads,
                                               .describe = describe,
                                               .take = take_part,
                                               .context = &merging });
}

struct error *file_result_store(struct file_result *result, struct batch *batch, struct profile *profile,
                                const struct format *format, struct entry *entry, struct buffer *units)
{
    CLEANUP(labelling_deinit) struct labelling labelling = { profile, format };

    if (!profile->tree.tallies.len && !result->spills.len)
        return NULL;
    vector_for_each (event, &profile->events.events) {
        if (!event->is_chosen)
            continue;

        struct record_event *own = event_named(&labelling, event->name);
        own->flags |= event->is_secondary ? RECORD_IS_SECONDARY : 0;
        unit_set_merge(&own->units, &event->units);
    }
    vector_for_each (event, &labelling.record.events)
        units_record(units, event->label, event->units);
    if (result->spills.len)
        return store_spills(result, batch, &labelling, entry);
    profile_round(profile);
    list_stacks(&labelling);
    return packer_add(&batch->packer, &entry->parts,
                      &(struct file_stacks){ profile->names, &profile->tree, &labelling.record });
}
