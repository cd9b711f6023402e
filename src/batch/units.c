#include "batch/units.h"

#include "base/hash.h"
#include "base/id_map.h"
#include "store/percent_code.h"

static void record_unit(struct buffer *units, struct slice event, struct weight_unit unit)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };

    if (unit.kind == UNIT_UNKNOWN)
        return;
    weight_unit_describe(&name, unit);
    buffer_printf(units, "%.*s=", SLICE_ARGS(event));
    percent_encode(units, buffer_slice(&name));
    buffer_append_byte(units, ' ');
}

void units_record(struct buffer *units, struct slice event, struct unit_set set)
{
    record_unit(units, event, set.first);
    record_unit(units, event, set.second);
}

static int compare_outputs(const void *left, const void *right)
{
    const struct output_unit *a = left, *b = right;
    int order = strcmp(a->output, b->output);

    if (!order)
        order = ORDER_OF(a->entry, b->entry);
    return order ? order : strcmp(a->unit, b->unit);
}

void units_by_output(struct entry_list *list, output_unit_vector *units)
{
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    vector_for_each (entry, &list->entries) {
        if (!entry->parts || !entry_counts(entry))
            continue;
        for (struct slice rest = slice_from_string(entry->units); rest.len;) {
            struct slice unit = slice_take_until(&rest, ' '), event = slice_take_until(&unit, '=');

            text.len = 0;
            buffer_printf(&text, "%s%.*s.folded", entry->group, SLICE_ARGS(event));

            size_t output_len = text.len;
            buffer_append(&text, unit);
            if (id_map_get(&seen, hash_slice(buffer_slice(&text))))
                continue;
            id_map_intern(&seen, hash_slice(buffer_slice(&text)), 1);
            text.len = output_len;
            vector_push(units, (struct output_unit){ entry_list_keep(list, buffer_string(&text)),
                                                     arena_copy(&list->strings, unit).data, entry });
        }
    }
    vector_sort(units, compare_outputs);
}

void units_find_mixed(struct entry_list *list, const output_unit_vector *units, string_vector *warnings)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    for (size_t i = 1; i < units->len; i++) {
        const struct output_unit *one = &units->items[i - 1], *other = &units->items[i];

        if (strcmp(one->output, other->output) != 0 || (i > 1 && !strcmp(one[-1].output, one->output)))
            continue;
        text.len = 0;
        buffer_printf(
            &text,
            "in '%s', weights in different units are added up: %s (as in '%s') and %s (as in '%s'); "
            "separate the files with --group-by, or count samples with --weight=samples",
            one->output, entry_list_keep_decoded(list, slice_from_string(one->unit)), one->entry->path,
            entry_list_keep_decoded(list, slice_from_string(other->unit)), other->entry->path);
        vector_push(warnings, entry_list_keep(list, buffer_string(&text)));
    }
}
