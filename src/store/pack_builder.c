#include "store/pack_builder.h"

#include "base/hash.h"
#include "store/dictionary.h"
#include "store/entry.h"

/* Bytes at worst, with the indexes and with what encoding adds. */
#define NODE_MEMORY 64
/* Damage to the dictionary would cost all files of a pack. It gets a copy where that is cheap: if it is this
 * small, or if each stack is in this many files on average. */
#define SMALL_DICTIONARY (2 * KIB)
#define SHARING_FOR_COPY 6

static uint32_t copy_id(struct pack_builder *builder, uint32_t id)
{
    const struct name_table *from = builder->source_names;

    if (name_table_type(from, id) == ID_LABELS && !labels_get(from, id).comm && !labels_get(from, id).others)
        return GRAFT_LEFT_OUT;
    return dictionary_copy_id(builder->names, from, id);
}

static uint32_t translate(void *context, uint32_t id)
{
    struct pack_builder *builder = context;
    uint32_t known = id_map_get(&builder->source_ids, id);

    if (known)
        return known - 2;

    uint32_t copy = copy_id(builder, id);
    id_map_intern(&builder->source_ids, id, copy + 2);
    return copy;
}

void pack_builder_init(struct pack_builder *builder)
{
    *builder = (struct pack_builder){ name_table_create(), .graft = { translate, builder } };
    stack_tree_init(&builder->tree);
}

void pack_builder_deinit(struct pack_builder *builder)
{
    name_table_destroy(builder->names);
    stack_tree_deinit(&builder->tree);
    buffer_deinit(&builder->records);
    id_map_deinit(&builder->source_ids);
    graft_deinit(&builder->graft);
    record_deinit(&builder->record);
}

struct part pack_builder_add(struct pack_builder *builder, const struct file_stacks *stacks)
{
    struct record *record = &builder->record;
    size_t offset = builder->records.len;

    if (builder->source_serial != name_table_serial(stacks->names)) {
        builder->source_names = stacks->names;
        builder->source_serial = name_table_serial(stacks->names);
        id_map_clear(&builder->source_ids);
    }
    if (!stacks->has_last_tree || !builder->record_count)
        graft_start(&builder->graft, stacks->tree);
    record->events.len = record->stacks.len = 0;
    vector_for_each (event, &stacks->record->events)
        vector_push(&record->events, *event);
    vector_for_each (stack, &stacks->record->stacks) {
        uint32_t node = graft_stack(&builder->graft, &builder->tree, STACK_ROOT, stacks->tree, stack->node);

        stack_tree_add(&builder->tree, node, (struct tally){ 0 });
        vector_push(&record->stacks, (struct record_stack){ node, stack->weight, stack->samples });
    }
    record_pack(record, &builder->records);
    builder->record_count++;
    builder->stack_count += record->stacks.len;
    return (struct part){ .offset = offset, .size = builder->records.len - offset };
}

size_t pack_builder_memory(const struct pack_builder *builder)
{
    return 2 * name_table_memory(builder->names) + builder->tree.nodes.len * NODE_MEMORY +
           3 * builder->records.len;
}

void pack_builder_finish(const struct pack_builder *builder, struct pack *pack, struct buffer *bytes)
{
    bytes->len = 0;
    dictionary_encode(bytes, builder->names, &builder->tree);
    pack->dictionary_size = bytes->len;
    pack->dictionary_hash = hash_slice(buffer_slice(bytes));
    pack->records_size = builder->records.len;
    buffer_append(bytes, buffer_slice(&builder->records));
    if (builder->record_count > 1 && (pack->dictionary_size <= SMALL_DICTIONARY ||
                                      builder->stack_count >= SHARING_FOR_COPY * builder->tree.tallies.len)) {
        pack->flags |= PACK_HAS_COPY;
        buffer_reserve(bytes, pack->dictionary_size);
        buffer_append(bytes, slice_head(buffer_slice(bytes), pack->dictionary_size));
    }
    entry_hash(buffer_slice(bytes), pack->name);
}
