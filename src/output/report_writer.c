#include "output/report_writer.h"

#include <inttypes.h>

#include "analysis/ranking.h"
#include "output/csv.h"
#include "output/report_parts.h"
#include "output/table.h"

static void add_row(struct table *table, size_t index, const void *context)
{
    const struct ranking *ranking = context;
    uint32_t row = ranking->rows.items[index];
    const struct rank_sums *sums = &ranking->sums.items[row];

    if (ranking->options->has_children)
        table_add_percent(table, ranking_percent(ranking, ranking_weight(ranking, row)));
    table_add_percent(table, ranking_percent(ranking, sums->weight));
    table_add_count(table, sums->samples);
    for (size_t i = 0; i < ranking->options->keys.len; i++)
        table_add(table, ranking_cell(ranking, row, i));
}

static struct error *write_table(struct output_file *file, void *result, const struct write_options *options)
{
    const struct ranking *ranking = result;
    static const char *const headings[] = { "PID",    "TID",  "CPU",  "Command", "Input", "Module",
                                            "Symbol", "Line", "File", "Parent",  "Time" };
    const struct rank_options *rank = ranking->options;
    CLEANUP(table_deinit) struct table table;
    struct column columns[RANK_KEY_COUNT + 3];
    size_t count = 0;

    if (rank->has_children)
        columns[count++] = (struct column){ "Children", true };
    columns[count++] = (struct column){ "Self", true };
    columns[count++] = (struct column){ "Samples", true, .is_minor = true };
    for (size_t i = 0; i < rank->keys.len; i++) {
        enum rank_key key = rank->keys.items[i];

        columns[count++] = (struct column){ key < RANK_FIRST_LABEL ? headings[key] : rank_key_name(rank, key),
                                            rank_key_is_number(key) };
    }
    table_init(&table, columns, count);
    report_append_totals(file, name_table_get(ranking->names, ranking->event), ranking->total);
    buffer_append_byte(&file->text, '\n');
    table_write_rows(&table, file, ranking->rows.len, add_row, ranking);
    return NULL;
}

static struct error *write_csv(struct output_file *file, void *result, const struct write_options *options)
{
    const struct ranking *ranking = result;
    const struct rank_options *rank = ranking->options;
    struct buffer *out = &file->text;

    buffer_printf(out, "percent,samples,weight%s", rank->has_children ? ",children" : "");
    for (size_t i = 0; i < rank->keys.len; i++) {
        buffer_append_byte(out, ',');
        csv_append_text(file, slice_from_string(rank_key_name(rank, rank->keys.items[i])));
    }
    buffer_append_byte(out, '\n');
    vector_for_each (row, &ranking->rows) {
        const struct rank_sums *sums = &ranking->sums.items[*row];

        buffer_printf(out, "%.4f,%" PRIu64 ",%" PRIu64, ranking_percent(ranking, sums->weight), sums->samples,
                      sums->weight);
        if (rank->has_children)
            buffer_printf(out, ",%.4f", ranking_percent(ranking, ranking_weight(ranking, *row)));
        for (size_t i = 0; i < rank->keys.len; i++) {
            buffer_append_byte(out, ',');
            if (rank_key_is_number(rank->keys.items[i]))
                buffer_append(out, ranking_cell(ranking, *row, i));
            else
                csv_append_text(file, ranking_cell(ranking, *row, i));
        }
        buffer_append_byte(out, '\n');
        output_file_drain(file);
    }
    return NULL;
}

static json_t *row_to_json(const struct ranking *ranking, uint32_t row)
{
    const struct rank_sums *sums = &ranking->sums.items[row];
    const struct rank_options *options = ranking->options;
    json_t *object = json_pack("{sf so so}", "percent", ranking_percent(ranking, sums->weight), "samples",
                               json_from_count(sums->samples), "weight", json_from_count(sums->weight));
    if (options->has_children)
        json_object_set_new(object, "children",
                            json_real(ranking_percent(ranking, ranking_weight(ranking, row))));
    for (size_t i = 0; i < options->keys.len; i++) {
        enum rank_key key = options->keys.items[i];
        struct slice cell = ranking_cell(ranking, row, i);

        json_object_set_new(object, rank_key_name(options, key),
                            key == RANK_TIME          ? json_real(strtod(cell.data, NULL))
                            : rank_key_is_number(key) ? json_integer(strtol(cell.data, NULL, 10))
                                                      : json_from_slice(cell));
    }
    return object;
}

static struct error *write_json(struct output_file *file, void *result, const struct write_options *options)
{
    const struct ranking *ranking = result;

    report_open_json(file, name_table_get(ranking->names, ranking->event), ranking->total, "rows");
    vector_for_each (row, &ranking->rows) {
        buffer_append_string(&file->text, row == ranking->rows.items ? "\n" : ",\n");
        json_append(&file->text, row_to_json(ranking, *row));
        output_file_drain(file);
    }
    buffer_append_string(&file->text, "]}\n");
    return NULL;
}

const struct writer ranking_table_writer = {
    .name = "table",
    .shows = RESULT_RANKING,
    .can_redraw = true,
    .write = write_table,
};

const struct writer ranking_csv_writer = {
    .name = "csv",
    .suffix = ".csv",
    .shows = RESULT_RANKING,
    .write = write_csv,
};

const struct writer ranking_json_writer = {
    .name = "json",
    .suffix = ".json",
    .shows = RESULT_RANKING,
    .write = write_json,
};
