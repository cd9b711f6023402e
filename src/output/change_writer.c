#include "output/change_writer.h"

#include "analysis/comparison.h"
#include "base/escape.h"
#include "output/table.h"
#include "output/units.h"

static void add_shares(struct table *table, struct share_change share)
{
    CLEANUP(buffer_deinit) struct buffer cell = { 0 };

    units_append_share_change(&cell, share.after - share.before);
    table_take(table, &cell);
    buffer_printf(&cell, "%.2f%%", share.before);
    table_take(table, &cell);
    buffer_printf(&cell, "%.2f%%", share.after);
    table_take(table, &cell);
}

static struct error *write_table(struct output_file *file, void *result, const struct write_options *options)
{
    const struct comparison *comparison = result;
    size_t limit = options->limit;
    static const struct column columns[] = { { "Self", true },     { "Before", true }, { "After", true },
                                             { "Total", true },    { "Before", true }, { "After", true },
                                             { "Function", false } };
    CLEANUP(table_deinit) struct table table;
    change_vector changes = { 0 };

    comparison_rank(comparison, &changes);
    table_init(&table, columns, ARRAY_LEN(columns));
    for (size_t i = 0; i < changes.len; i++) {
        if (i >= limit && changes.len - i > limit)
            continue;
        add_shares(&table, changes.items[i].own);
        add_shares(&table, changes.items[i].with_callees);
        table_add(&table, name_table_get(comparison->profile->names, changes.items[i].name));
    }
    table_write(&table, file);
    buffer_append_byte(&file->text, '\n');
    units_append_change(&file->text, comparison->total_before, comparison->total_after,
                        profile_unit(comparison->profile), escape_for_terminal);
    if (changes.len > 2 * limit)
        buffer_printf(&file->text, "; %zu of %zu functions are shown, and --limit shows more", 2 * limit,
                      changes.len);
    buffer_append_byte(&file->text, '\n');
    vector_deinit(&changes);
    return NULL;
}

const struct writer comparison_table_writer = {
    .name = "table",
    .shows = RESULT_COMPARISON,
    .write = write_table,
};
