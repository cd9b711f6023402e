#include "output/flame/flame_hidden.h"

#include "base/escape.h"
#include "base/protobuf.h"
#include "output/numbered_names.h"
#include "output/packed_columns.h"
#include "profile/frame.h"

/* Names that are so many times the room for them will not fit after packing either. */
#define LIKELY_RATIO_MAX 10

enum {
    NAMES,
    DROPPED,
    ADDED,
    CALLEES,
    NEW_CALLEES,
    COUNTS,
    STACKS,
    WEIGHTS,
    BEFORES,
    COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = { "names",   "dropped",     "added",
                                                        "callees", "new_callees", "counts",
                                                        "stacks",  "weights",     "befores" };

static void put_paths(struct buffer *columns, const struct flame *flame, struct numbered_names *used)
{
    CLEANUP(id_map_deinit) struct id_map ranks = { 0 }; /* from a caller and a callee to the callee's rank */
    CLEANUP(memory_release)
    uint32_t *callee_counts = memory_zeroed((size_t)name_table_count(flame->names) + 1, sizeof(uint32_t));
    const uint32_t *name = flame->index.names.items;
    id_vector path = { 0 }; /* numbers plus 1, after a 0 */

    vector_push(&path, 0);
    vector_for_each (step, &flame->index.steps) {
        protobuf_put_varint(&columns[DROPPED], step->dropped);
        protobuf_put_varint(&columns[ADDED], step->added);
        path.len -= step->dropped;
        for (uint32_t i = 0; i < step->added; i++) {
            size_t used_before = used->ids.len;
            uint32_t caller = *vector_last(&path), callee = numbered_names_use(used, *name++);
            uint32_t rank = id_map_intern(&ranks, (uint64_t)caller << 32 | callee, callee_counts[caller] + 1);
            bool is_new = rank > callee_counts[caller];

            callee_counts[caller] += is_new;
            protobuf_put_varint(&columns[CALLEES], is_new ? 0 : rank);
            if (is_new)
                protobuf_put_varint(&columns[NEW_CALLEES], used_before - callee);
            vector_push(&path, callee + 1);
        }
    }
    vector_deinit(&path);
}

static bool put_names(struct buffer *column, const struct flame *flame, const id_vector *ids, size_t most)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    for (size_t i = 0; i < ids->len && column->len <= most; i++) {
        struct slice name;

        frame_code_kind(flame->names, ids->items[i], &name);
        text.len = 0;
        escape_to_utf8(&text, name);
        protobuf_put_varint(column, text.len);
        buffer_append(column, buffer_slice(&text));
    }
    return column->len <= most;
}

static void put_rests(struct buffer *columns, const struct flame *flame)
{
    int64_t previous = 0;

    vector_for_each (frame, &flame->frames) {
        if (frame->is_rest)
            protobuf_put_varint(&columns[COUNTS], frame->hidden_count);
        for (uint32_t i = 0; i < frame->hidden_count; i++) {
            const struct hidden_stack *hidden = &flame->hidden.items[frame->first_hidden + i];
            int64_t step = hidden->stack - previous;

            protobuf_put_varint(&columns[STACKS], (uint64_t)(step < 0 ? -2 * step - 1 : 2 * step));
            protobuf_put_varint(&columns[WEIGHTS], hidden->weight / flame->weight_step);
            if (flame->before_scale > 0)
                protobuf_put_varint(&columns[BEFORES], hidden->before / flame->weight_step);
            previous = hidden->stack;
        }
    }
}

void flame_hidden_pack(struct buffer *out, const struct flame *flame, size_t most)
{
    if (!flame->hidden.len)
        return;

    CLEANUP(numbered_names_deinit) struct numbered_names used;
    struct buffer columns[COLUMN_COUNT] = { 0 };
    size_t start = out->len;

    numbered_names_init(&used, flame->names);
    put_paths(columns, flame, &used);
    if (put_names(&columns[NAMES], flame, &used.ids, most * LIKELY_RATIO_MAX)) {
        put_rests(columns, flame);
        packed_columns_append(out, column_names, columns, COLUMN_COUNT);
    }
    if (out->len - start > most)
        out->len = start;
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        buffer_deinit(&columns[i]);
}
