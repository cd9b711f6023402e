#include "output/listing_writer.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/text.h"
#include "output/csv.h"
#include "output/report_parts.h"
#include "output/table.h"
#include "pipeline/listing.h"

#define TAB_WIDTH 8

static void append_share(struct buffer *out, struct tally part, struct tally whole)
{
    if (part.samples || part.weight)
        buffer_printf(out, "%6.2f%%  ", percent_of(part.weight, whole.weight));
    else
        buffer_printf(out, "%9s", "");
}

static void append_with_spaces_for_tabs(struct buffer *out, struct slice text)
{
    for (size_t column = 0; text.data && text.len;) {
        size_t start = out->len;

        escape_for_terminal(out, slice_take_until(&text, '\t'));
        column += text_width(slice_skip(buffer_slice(out), start));

        size_t spaces = text.len ? TAB_WIDTH - column % TAB_WIDTH : 0;
        buffer_printf(out, "%*s", (int)spaces, "");
        column += spaces;
    }
}

static void write_row(struct output_file *file, const struct listing_row *row, struct tally whole,
                      size_t width)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };

    append_share(&line, row->line.total, whole);
    append_share(&line, row->line.own, whole);
    if (row->line.number)
        buffer_printf(&line, "%5" PRIu32 "  ", row->line.number);
    append_with_spaces_for_tabs(&line, row->text);

    size_t start = file->text.len;
    buffer_append(&file->text, slice_trim_end(buffer_slice(&line)));
    table_end_line(&file->text, start, width);
}

static void write_function_table(struct output_file *file, const struct focus *focus,
                                 const struct focused_function *function, const listing_row_vector *rows)
{
    size_t width = output_file_window(file).columns;

    buffer_append_byte(&file->text, '\n');
    table_append_line(file, "%s: %.2f%% of all; below, shares of that",
                      name_table_get(focus->names, function->name).data,
                      percent_of(function->total.weight, focus->total.weight));
    vector_for_each (row, rows) {
        uint32_t path = row->found_at ? row->found_at : row->line.file;

        if (row == rows->items || row->line.file != row[-1].line.file)
            table_append_line(file, "  Total     Self   Line  %s",
                              path ? name_table_get(focus->names, path).data : "[code with no line]");
        else if (row->text.data && row->line.number > row[-1].line.number + 1)
            buffer_printf(&file->text, "%23s\n", "...");
        write_row(file, row, function->total, width);
        output_file_drain(file);
    }
}

static struct error *write_table(struct output_file *file, void *result, const struct write_options *options)
{
    const struct listing *listing = result;
    const struct focus *focus = listing->focus;

    report_append_totals(file, name_table_get(focus->names, focus->event), focus->total);
    for (size_t i = 0; i < focus->functions.len; i++)
        write_function_table(file, focus, &focus->functions.items[i], &listing->rows[i]);
    return NULL;
}

static struct error *write_csv(struct output_file *file, void *result, const struct write_options *options)
{
    const struct listing *listing = result;
    const struct focus *focus = listing->focus;

    buffer_append_string(&file->text, "percent,share,samples,weight,self,function,file,line,text\n");
    for (size_t i = 0; i < focus->functions.len; i++) {
        const struct focused_function *function = &focus->functions.items[i];

        vector_for_each (row, &listing->rows[i]) {
            struct tally total = row->line.total;

            buffer_printf(&file->text, "%.4f,%.4f,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",",
                          percent_of(total.weight, focus->total.weight),
                          percent_of(total.weight, function->total.weight), total.samples, total.weight,
                          row->line.own.weight);
            csv_append_text(file, name_table_get(focus->names, function->name));
            buffer_append_byte(&file->text, ',');
            csv_append_text(file, name_table_get(focus->names, row->line.file));
            buffer_append_byte(&file->text, ',');
            if (row->line.number)
                buffer_append_number(&file->text, row->line.number);
            buffer_append_byte(&file->text, ',');
            csv_append_text(file, row->text);
            buffer_append_byte(&file->text, '\n');
            output_file_drain(file);
        }
    }
    return NULL;
}

static json_t *row_to_json(const struct focus *focus, const struct focused_function *function,
                           const struct listing_row *row)
{
    const struct sampled_line *line = &row->line;

    return json_pack("{so so so so so sf sf so}", "file",
                     line->file ? json_from_slice(name_table_get(focus->names, line->file)) : json_null(),
                     "line", line->number ? json_integer(line->number) : json_null(), "weight",
                     json_from_count(line->total.weight), "self", json_from_count(line->own.weight),
                     "samples", json_from_count(line->total.samples), "percent",
                     percent_of(line->total.weight, focus->total.weight), "share",
                     percent_of(line->total.weight, function->total.weight), "text",
                     row->text.data ? json_from_slice(row->text) : json_null());
}

static struct error *write_json(struct output_file *file, void *result, const struct write_options *options)
{
    const struct listing *listing = result;
    const struct focus *focus = listing->focus;

    report_open_json(file, name_table_get(focus->names, focus->event), focus->total, "functions");
    for (size_t i = 0; i < focus->functions.len; i++) {
        const struct focused_function *function = &focus->functions.items[i];

        buffer_append_string(&file->text, i ? ",\n" : "\n");
        json_append_up_to_list(&file->text, report_function_to_json(focus, function), "lines");
        vector_for_each (row, &listing->rows[i]) {
            buffer_append_string(&file->text, row == listing->rows[i].items ? "\n" : ",\n");
            json_append(&file->text, row_to_json(focus, function, row));
            output_file_drain(file);
        }
        buffer_append_string(&file->text, "]}");
    }
    buffer_append_string(&file->text, "]}\n");
    return NULL;
}

const struct writer listing_table_writer = {
    .name = "table",
    .shows = RESULT_LISTING,
    .write = write_table,
};

const struct writer listing_csv_writer = {
    .name = "csv",
    .suffix = ".csv",
    .shows = RESULT_LISTING,
    .write = write_csv,
};

const struct writer listing_json_writer = {
    .name = "json",
    .suffix = ".json",
    .shows = RESULT_LISTING,
    .write = write_json,
};
