#include "output/focus_writer.h"

#include <inttypes.h>

#include "output/csv.h"
#include "output/report_parts.h"
#include "output/table.h"

/* On a screen, beside a function's callers and callees: a blank line, the headings, and two rows of its own.
 */
#define LINES_PER_FUNCTION 4
#define LINES_BESIDE_FUNCTIONS 2

struct focus_row {
    const char *role;
    struct neighbour of;
};

/* How many of a function's callers and callees are written. */
struct shown_counts {
    size_t callers, callees;
};

static size_t row_count(struct shown_counts shown)
{
    return 2 + shown.callers + shown.callees;
}

static struct focus_row row_at(const struct focused_function *function, struct shown_counts shown,
                               size_t index)
{
    if (index < 2)
        return (struct focus_row){ index ? "self" : "total",
                                   { function->name, index ? function->own : function->total } };
    if (index - 2 < shown.callers)
        return (struct focus_row){ "caller", function->callers.items[index - 2] };
    return (struct focus_row){ "callee", function->callees.items[index - 2 - shown.callers] };
}

/* Callers and callees get half of the room each, and what the other does not need. */
static struct shown_counts share_room(const struct focused_function *function, size_t room)
{
    size_t callers = MIN_OF(function->callers.len, room - MIN_OF(function->callees.len, room / 2));

    return (struct shown_counts){ callers, MIN_OF(function->callees.len, room - callers) };
}

static void write_function_table(struct output_file *file, const struct focus *focus,
                                 const struct focused_function *function, struct shown_counts shown)
{
    static const struct column columns[] = {
        { "Of all", true }, { "Of it", true }, { "Samples", true, .is_minor = true },
        { "Role" },         { "Function" },
    };
    CLEANUP(buffer_deinit) struct buffer cell = { 0 };
    CLEANUP(table_deinit) struct table table;

    table_init(&table, columns, ARRAY_LEN(columns));
    table.is_whole = true;
    for (size_t i = 0; i < row_count(shown); i++) {
        struct focus_row row = row_at(function, shown, i);

        buffer_printf(&cell, "%.2f%%", percent_of(row.of.total.weight, focus->total.weight));
        table_take(&table, &cell);
        buffer_printf(&cell, "%.2f%%", percent_of(row.of.total.weight, function->total.weight));
        table_take(&table, &cell);
        buffer_append_number(&cell, row.of.total.samples);
        table_take(&table, &cell);
        table_add(&table, slice_from_string(row.role));
        table_add(&table, name_table_get(focus->names, row.of.function));
    }
    buffer_append_byte(&file->text, '\n');
    table_write(&table, file);
}

static struct error *write_table(struct output_file *file, void *result, const struct write_options *options)
{
    const struct focus *focus = result;
    size_t room = table_screenful(file, LINES_BESIDE_FUNCTIONS), left_out = 0;

    report_append_totals(file, name_table_get(focus->names, focus->event), focus->total);
    vector_for_each (function, &focus->functions) {
        struct shown_counts all = { function->callers.len, function->callees.len };

        left_out += row_count(all);
        if (room < LINES_PER_FUNCTION + 2 && function > focus->functions.items)
            continue;
        room -= MIN_OF(room, LINES_PER_FUNCTION);

        struct shown_counts shown = share_room(function, room);
        write_function_table(file, focus, function, shown);
        room -= shown.callers + shown.callees;
        left_out -= row_count(shown);
    }
    table_tell_of_rest(file, left_out);
    return NULL;
}

static struct error *write_csv(struct output_file *file, void *result, const struct write_options *options)
{
    const struct focus *focus = result;

    buffer_append_string(&file->text, "percent,share,samples,weight,focus,role,function\n");
    vector_for_each (function, &focus->functions) {
        struct shown_counts all = { function->callers.len, function->callees.len };

        for (size_t i = 0; i < row_count(all) && output_file_drain(file); i++) {
            struct focus_row row = row_at(function, all, i);
            struct tally total = row.of.total;

            buffer_printf(&file->text, "%.4f,%.4f,%" PRIu64 ",%" PRIu64 ",",
                          percent_of(total.weight, focus->total.weight),
                          percent_of(total.weight, function->total.weight), total.samples, total.weight);
            csv_append_text(file, name_table_get(focus->names, function->name));
            buffer_printf(&file->text, ",%s,", row.role);
            csv_append_text(file, name_table_get(focus->names, row.of.function));
            buffer_append_byte(&file->text, '\n');
        }
    }
    return NULL;
}

static json_t *neighbours_to_json(const struct focus *focus, const struct focused_function *function,
                                  const neighbour_vector *neighbours)
{
    json_t *list = json_array();

    vector_for_each (neighbour, neighbours) {
        struct tally total = neighbour->total;

        json_array_append_new(
            list, json_pack("{so so so sf sf}", "function",
                            json_from_slice(name_table_get(focus->names, neighbour->function)), "weight",
                            json_from_count(total.weight), "samples", json_from_count(total.samples),
                            "percent", percent_of(total.weight, focus->total.weight), "share",
                            percent_of(total.weight, function->total.weight)));
    }
    return list;
}

static struct error *write_json(struct output_file *file, void *result, const struct write_options *options)
{
    const struct focus *focus = result;

    report_open_json(file, name_table_get(focus->names, focus->event), focus->total, "functions");
    vector_for_each (function, &focus->functions) {
        json_t *object = report_function_to_json(focus, function);

        json_object_set_new(object, "callers", neighbours_to_json(focus, function, &function->callers));
        json_object_set_new(object, "callees", neighbours_to_json(focus, function, &function->callees));
        buffer_append_string(&file->text, function == focus->functions.items ? "\n" : ",\n");
        json_append(&file->text, object);
        output_file_drain(file);
    }
    buffer_append_string(&file->text, "]}\n");
    return NULL;
}

const struct writer focus_table_writer = {
    .name = "table",
    .shows = RESULT_FOCUS,
    .can_redraw = true,
    .write = write_table,
};

const struct writer focus_csv_writer = {
    .name = "csv",
    .suffix = ".csv",
    .shows = RESULT_FOCUS,
    .write = write_csv,
};

const struct writer focus_json_writer = {
    .name = "json",
    .suffix = ".json",
    .shows = RESULT_FOCUS,
    .write = write_json,
};
