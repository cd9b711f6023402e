/* A trend for programs: JSON and CSV. */
#include <inttypes.h>

#include "output/csv.h"
#include "output/json.h"
#include "output/trend/trend_result.h"
#include "output/trend/trend_writers.h"

static json_t *place_to_json(const struct trend_result *result, uint32_t place)
{
    return result->by ? json_from_slice(result->trend->grid->places.items[place]) : json_null();
}

static json_t *change_to_json(const struct trend_result *result, const struct trend_change *change)
{
    const struct slice *times = result->trend->grid->times.items;
    json_t *where = json_array();

    for (size_t i = 0; result->by && i < change->finding.places.len; i++)
        json_array_append_new(where, place_to_json(result, change->finding.places.items[i]));
    return json_pack("{so so sf sf so ss so}", "function",
                     json_from_slice(name_table_get(result->trend->names, change->name)), "since",
                     json_from_slice(times[change->finding.course.first]), "before", change->before, "after",
                     change->after, "where", where, "shape", trend_shape_name(change), "until",
                     json_from_slice(times[change->finding.course.last]));
}

static json_t *cell_to_json(const struct trend_result *result, uint32_t index)
{
    const struct cell *cell = &result->trend->grid->cells.items[index];
    struct amount amount = result->series[index];

    return json_pack("{so so sf so so}", "over",
                     json_from_slice(result->trend->grid->times.items[cell->time]), "by",
                     place_to_json(result, cell->place), "share", percent_of(amount.weight, cell->weight),
                     "weight", json_from_count(amount.weight), "samples", json_from_count(amount.samples));
}

static json_t *summary_to_json(const struct trend_result *result)
{
    CLEANUP(buffer_deinit) struct buffer unit = { 0 };
    json_t *focus = json_array();

    vector_for_each (name, &result->focused)
        json_array_append_new(focus, json_from_slice(name_table_get(result->trend->names, *name)));
    weight_unit_describe(&unit, result->unit);
    return json_pack("{sb sf sI so so}", "judged", result->is_judged, "confidence",
                     result->trend->options.confidence, "files", (json_int_t)result->file_count, "unit",
                     json_from_slice(buffer_slice(&unit)), "focus", focus);
}

static struct error *write_json(struct output_file *file, void *context, const struct write_options *options)
{
    const struct trend_result *result = context;
    struct buffer *out = &file->text;
    id_vector cells = trend_result_list_series(result);

    json_append_up_to_list(out, summary_to_json(result), "changes");
    for (size_t i = 0; i < result->changes.len && output_file_drain(file); i++) {
        buffer_append_string(out, i ? ",\n" : "\n");
        json_append(out, change_to_json(result, result->changes.items[i]));
    }
    buffer_append_string(out, "], \"series\": [");
    for (size_t i = 0; i < cells.len && output_file_drain(file); i++) {
        buffer_append_string(out, i ? ",\n" : "\n");
        json_append(out, cell_to_json(result, cells.items[i]));
    }
    buffer_append_string(out, "]}\n");
    vector_deinit(&cells);
    return NULL;
}

static void write_csv_change(struct output_file *file, const struct trend_result *result,
                             const struct trend_change *change)
{
    const struct grid *grid = result->trend->grid;
    CLEANUP(buffer_deinit) struct buffer where = { 0 };

    vector_for_each (place, &change->finding.places) {
        buffer_append_string(&where, where.len ? ";" : "");
        buffer_append(&where, grid->places.items[*place]);
    }
    csv_append_text(file, name_table_get(result->trend->names, change->name));
    buffer_append_byte(&file->text, ',');
    csv_append_text(file, grid->times.items[change->finding.course.first]);
    buffer_printf(&file->text, ",%.6g,%.6g,", change->before, change->after);
    csv_append_text(file, buffer_slice(&where));
    buffer_printf(&file->text, ",%s,", trend_shape_name(change));
    csv_append_text(file, grid->times.items[change->finding.course.last]);
    buffer_append_byte(&file->text, '\n');
}

static void write_csv_cell(struct output_file *file, const struct trend_result *result, uint32_t index)
{
    const struct grid *grid = result->trend->grid;
    const struct cell *cell = &grid->cells.items[index];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a result with a series lists cells */
    struct amount amount = result->series[index];

    csv_append_text(file, grid->times.items[cell->time]);
    buffer_append_byte(&file->text, ',');
    csv_append_text(file, grid->places.items[cell->place]);
    buffer_printf(&file->text, ",%.6g,%" PRIu64 ",%" PRIu64 "\n", percent_of(amount.weight, cell->weight),
                  amount.weight, amount.samples);
}

static struct error *write_csv(struct output_file *file, void *context, const struct write_options *options)
{
    const struct trend_result *result = context;
    id_vector cells = trend_result_list_series(result);

    buffer_append_string(&file->text, result->series ? "over,by,share,weight,samples\n"
                                                     : "function,since,before,after,where,shape,until\n");
    for (size_t i = 0; i < cells.len && output_file_drain(file); i++)
        write_csv_cell(file, result, cells.items[i]);
    for (size_t i = 0; !result->series && i < result->changes.len && output_file_drain(file); i++)
        write_csv_change(file, result, result->changes.items[i]);
    vector_deinit(&cells);
    return NULL;
}

const struct writer trend_csv_writer = {
    .name = "csv",
    .suffix = ".csv",
    .shows = RESULT_TREND,
    .write = write_csv,
};

const struct writer trend_json_writer = {
    .name = "json",
    .suffix = ".json",
    .shows = RESULT_TREND,
    .write = write_json,
};
