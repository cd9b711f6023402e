/* A trend for a terminal. */
#include "base/wording.h"
#include "output/table.h"
#include "output/trend/trend_result.h"
#include "output/trend/trend_writers.h"
#include "output/units.h"

static void add_change(struct table *table, const struct trend_result *result,
                       const struct trend_change *change)
{
    const struct grid *grid = result->trend->grid;
    struct course course = change->finding.course;
    CLEANUP(buffer_deinit) struct buffer cell = { 0 };

    table_add(table, grid->times.items[course.first]);
    buffer_append_string(&cell, trend_shape_name(change));
    if (course.last != course.first)
        buffer_printf(&cell, " to %.*s", SLICE_ARGS(grid->times.items[course.last]));
    table_take(table, &cell);
    trend_append_share(&cell, change->before);
    table_take(table, &cell);
    trend_append_share(&cell, change->after);
    table_take(table, &cell);
    if (change->before > 0 && change->after > 0)
        buffer_printf(&cell, "%+.0f%%", 100 * (change->after / change->before - 1));
    else
        buffer_append_string(&cell, change->before > 0 ? "gone" : "new");
    table_take(table, &cell);
    table_add(table, name_table_get(result->trend->names, change->name));
    if (result->by) {
        trend_append_places(&cell, result, change);
        table_take(table, &cell);
    }
}

static void write_changes(struct output_file *file, const struct trend_result *result)
{
    static const struct column columns[] = { { "Since" },       { "Shape" },        { "Before", true },
                                             { "After", true }, { "Change", true }, { "Function" },
                                             { "Where" } };
    CLEANUP(table_deinit) struct table table;

    table_init(&table, columns, ARRAY_LEN(columns) - !result->by);
    vector_for_each (change, &result->changes)
        add_change(&table, result, *change);
    table_write(&table, file);
}

static void write_series(struct output_file *file, const struct trend_result *result)
{
    const struct grid *grid = result->trend->grid;
    const struct column columns[] = {
        { "Share", true }, { "Weight", true }, { "Samples", true }, { result->over }, { result->by }
    };
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    CLEANUP(table_deinit) struct table table;
    id_vector cells = trend_result_list_series(result);

    trend_append_focus(&text, result);
    table_append_line(file, "The own share of %s, over %s%s%s:", buffer_string(&text), result->over,
                      result->by ? " and by " : "", result->by ? result->by : "");
    text.len = 0;
    table_init(&table, columns, ARRAY_LEN(columns) - !result->by);
    vector_for_each (index, &cells) {
        const struct cell *cell = &grid->cells.items[*index];

        trend_append_share(&text, percent_of(result->series[*index].weight, cell->weight));
        table_take(&table, &text);
        buffer_append_number(&text, result->series[*index].weight);
        table_take(&table, &text);
        buffer_append_number(&text, result->series[*index].samples);
        table_take(&table, &text);
        table_add(&table, grid->times.items[cell->time]);
        if (result->by)
            table_add(&table, grid->places.items[cell->place]);
    }
    vector_deinit(&cells);
    table_write(&table, file);
    buffer_append_byte(&file->text, '\n');
}

static void write_basis(struct output_file *file, const struct trend_result *result)
{
    const struct trend *trend = result->trend;
    const struct grid *grid = trend->grid;
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    buffer_printf(&text, "%zu file%s: %zu value%s of %s, from %.*s to %.*s", result->file_count,
                  plural(result->file_count), grid->times.len, plural(grid->times.len), result->over,
                  SLICE_ARGS(grid->times.items[0]), SLICE_ARGS(*vector_last(&grid->times)));
    if (result->by)
        buffer_printf(&text, ", and %zu of %s", grid->places.len, result->by);
    if (result->is_judged)
        buffer_printf(&text, ". Confidence is %.10g%% over %zu function%s", trend->options.confidence,
                      trend->function_count, plural(trend->function_count));
    table_append_line(file, "%s.", buffer_string(&text));
    if (trend->follower_count && !result->focused.len)
        table_append_line(file, "The share of %zu other function%s only made way for these changes.",
                          trend->follower_count, plural(trend->follower_count));
    if (result->left_off)
        table_append_line(file, "%zu more %s not shown; --limit shows more.", result->left_off,
                          result->left_off == 1 ? "change is" : "changes are");
}

static struct error *write_table(struct output_file *file, void *context, const struct write_options *options)
{
    const struct trend_result *result = context;

    if (result->focused.len)
        write_series(file, result);
    if (result->changes.len) {
        write_changes(file, result);
        buffer_append_byte(&file->text, '\n');
    } else {
        table_append_line(file, result->is_judged ? "No change beyond the noise was found."
                                                  : "There is too little to look for changes in.");
    }
    write_basis(file, result);
    return NULL;
}

const struct writer trend_table_writer = {
    .name = "table",
    .shows = RESULT_TREND,
    .write = write_table,
};
