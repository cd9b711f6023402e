#include "output/bursts_writer.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/wording.h"
#include "input/input.h"
#include "output/csv.h"
#include "output/folded_writer.h"
#include "output/json.h"
#include "output/table.h"
#include "output/units.h"

/* A function's heading, that of its columns and a blank line; the summary, and the line about the rest. */
#define LINES_PER_FUNCTION 3
#define LINES_BESIDE_FUNCTIONS 2

static const char *const scope_names[BURST_SCOPE_COUNT] = { "thread", "pool", "all" };

void bursts_append_time(struct buffer *out, const struct burst *burst)
{
    units_append_seconds(out, burst->start, 6, '.');
    buffer_append_byte(out, ',');
    units_append_seconds(out, burst->end, 6, '.');
}

void bursts_append_thread(struct buffer *out, const struct name_table *names, const struct burst *burst)
{
    buffer_append(out, burst->labels.comm ? name_table_get(names, burst->labels.comm) : SLICE("[unknown]"));
    if (burst->labels.tid != ID_UNKNOWN)
        buffer_printf(out, " (%d)", burst->labels.tid);
    if (burst->threads > 1)
        buffer_printf(out, " +%u", burst->threads - 1);
}

/* The bursts of one function. */
struct group {
    uint64_t duration;
    VECTOR(const struct burst *) bursts;
};

typedef VECTOR(struct group) group_vector;

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;

    return a->duration != b->duration ? ORDER_OF(b->duration, a->duration)
                                      : ORDER_OF(a->bursts.items[0], b->bursts.items[0]);
}

/* The function whose bursts take longest comes first. */
static group_vector group_by_function(const struct burst_report *report)
{
    CLEANUP(id_map_deinit) struct id_map indexes = { 0 };
    group_vector groups = { 0 };

    vector_for_each (burst, &report->bursts) {
        uint32_t index = id_map_intern(&indexes, burst->function, (uint32_t)groups.len + 1) - 1;

        if (index >= groups.len)
            vector_push(&groups, (struct group){ 0 });
        groups.items[index].duration += burst->end - burst->start;
        vector_push(&groups.items[index].bursts, burst);
    }
    vector_sort(&groups, compare_groups);
    return groups;
}

static void write_heading(struct buffer *out, const struct name_table *names, const struct group *group)
{
    const struct burst *first = group->bursts.items[0];

    escape_for_terminal(out, name_table_get(names, first->function));
    buffer_printf(out, ": %zu burst%s", group->bursts.len, plural(group->bursts.len));
    if (group->bursts.len > 1) {
        buffer_append_string(out, ", ");
        units_append_duration(out, group->duration);
        buffer_append_string(out, " in all");
    }
    if (first->period) {
        buffer_append_string(out, ", one every ");
        units_append_duration(out, first->period);
    }
    buffer_append_byte(out, '\n');
}

static void write_rows(struct output_file *file, const struct name_table *names,
                       const struct burst_report *report, const struct group *group, size_t count)
{
    static const struct column columns[] = { { "--time", true },  { "After", true },  { "Duration", true },
                                             { "Samples", true }, { "Share", true },  { "Usual", true },
                                             { "Of", false },     { "Thread", false } };
    CLEANUP(buffer_deinit) struct buffer cell = { 0 };
    CLEANUP(table_deinit) struct table table;

    table_init(&table, columns, ARRAY_LEN(columns));
    table.is_whole = true;
    for (size_t i = 0; i < count; i++) {
        const struct burst *burst = group->bursts.items[i];

        bursts_append_time(&cell, burst);
        table_take(&table, &cell);
        buffer_append_byte(&cell, '+');
        units_append_seconds(&cell, burst->start - MIN_OF(report->first_time, burst->start), 3, '.');
        table_take(&table, &cell);
        units_append_duration(&cell, burst->end - burst->start);
        table_take(&table, &cell);
        buffer_append_number(&cell, burst->samples);
        table_take(&table, &cell);
        buffer_printf(&cell, "%.1f%%", burst->share);
        table_take(&table, &cell);
        buffer_printf(&cell, "%.1f%%", burst->usual_share);
        table_take(&table, &cell);
        table_add(&table, slice_from_string(scope_names[burst->scope]));
        bursts_append_thread(&cell, names, burst);
        buffer_append_string(&cell, burst->is_edge ? ", at its start or end" : "");
        table_take(&table, &cell);
    }
    table_write(&table, file);
}

static void write_report(struct output_file *file, const struct name_table *names,
                         const struct burst_report *report)
{
    group_vector groups = group_by_function(report);
    size_t room = table_screenful(file, LINES_BESIDE_FUNCTIONS), left_out = report->bursts.len;

    vector_for_each (group, &groups) {
        if (room > LINES_PER_FUNCTION || group == groups.items) {
            size_t count =
                MIN_OF(group->bursts.len, MAX_OF(room, LINES_PER_FUNCTION + 1) - LINES_PER_FUNCTION);

            write_heading(&file->text, names, group);
            write_rows(file, names, report, group, count);
            buffer_append_byte(&file->text, '\n');
            room -= MIN_OF(room, LINES_PER_FUNCTION + count);
            left_out -= count;
        }
        vector_deinit(&group->bursts);
    }
    table_tell_of_rest(file, left_out);
    if (groups.len)
        buffer_printf(&file->text, "%zu burst%s of %zu function%s in ", report->bursts.len,
                      plural(report->bursts.len), groups.len, plural(groups.len));
    else
        buffer_append_string(&file->text, "no bursts in ");
    units_append_duration(&file->text, report->last_time - report->first_time + report->interval);
    buffer_append_byte(&file->text, '\n');
    vector_deinit(&groups);
}

static struct error *write_table(struct output_file *file, void *result, const struct write_options *options)
{
    const struct bursts_result *found = result;

    vector_for_each (report, found->reports) {
        if (found->reports->len > 1) {
            buffer_append_string(&file->text, report == found->reports->items ? "" : "\n");
            escape_for_terminal(&file->text,
                                slice_from_string(input_display_name(found->paths[report->input])));
            buffer_append_string(&file->text, ":\n");
        }
        write_report(file, found->profile->names, report);
    }
    return NULL;
}

static void write_csv_row(struct output_file *file, const struct profile *profile, const struct burst *burst,
                          const char *path)
{
    CLEANUP(buffer_deinit) struct buffer stack = { 0 };
    struct buffer *out = &file->text;

    units_append_seconds(out, burst->start, 6, '.');
    csv_add_seconds(file, burst->end);
    csv_add_seconds(file, burst->end - burst->start);
    buffer_printf(out, ",%" PRIu64, burst->samples);
    csv_add_text(file, name_table_get(profile->names, burst->function));
    buffer_printf(out, ",%.2f,%.2f,%s,%u", burst->share, burst->usual_share, scope_names[burst->scope],
                  burst->threads);
    csv_add_id(file, burst->labels.tid);
    csv_add_text(file, burst->labels.comm ? name_table_get(profile->names, burst->labels.comm) : SLICE(""));
    buffer_append_byte(out, ',');
    if (burst->period)
        units_append_seconds(out, burst->period, 6, '.');
    buffer_append_string(out, burst->is_edge ? ",true" : ",false");
    folded_append_stack(&stack, profile, burst->stack);
    csv_add_text(file, buffer_slice(&stack));
    csv_add_text(file, slice_from_string(path));
    buffer_append_byte(out, '\n');
}

static struct error *write_csv(struct output_file *file, void *result, const struct write_options *options)
{
    const struct bursts_result *found = result;

    buffer_append_string(&file->text,
                         "start,end,duration,samples,function,share,usual_share,scope,threads,tid,"
                         "comm,period,edge,stack,path\n");
    vector_for_each (report, found->reports) {
        for (size_t i = 0; i < report->bursts.len && output_file_drain(file); i++)
            write_csv_row(file, found->profile, &report->bursts.items[i], found->paths[report->input]);
    }
    return NULL;
}

static json_t *seconds(uint64_t nanoseconds)
{
    return json_real((double)nanoseconds / 1e9);
}

static json_t *burst_to_json(const struct profile *profile, const struct burst *burst)
{
    CLEANUP(buffer_deinit) struct buffer stack = { 0 };
    const struct name_table *names = profile->names;

    folded_append_stack(&stack, profile, burst->stack);
    return json_pack(
        "{so so so so so sf sf ss sI so so so so sb so}", "start", seconds(burst->start), "end",
        seconds(burst->end), "duration", seconds(burst->end - burst->start), "samples",
        json_from_count(burst->samples), "function", json_from_slice(name_table_get(names, burst->function)),
        "share", burst->share, "usual_share", burst->usual_share, "scope", scope_names[burst->scope],
        "threads", (json_int_t)burst->threads, "pid", json_from_id(burst->labels.pid), "tid",
        json_from_id(burst->labels.tid), "comm",
        burst->labels.comm ? json_from_slice(name_table_get(names, burst->labels.comm)) : json_null(),
        "period", burst->period ? seconds(burst->period) : json_null(), "edge", burst->is_edge, "stack",
        json_from_slice(buffer_slice(&stack)));
}

static struct error *write_json(struct output_file *file, void *result, const struct write_options *options)
{
    const struct bursts_result *found = result;
    struct buffer *out = &file->text;

    buffer_append_string(out, "{\"inputs\": [");
    vector_for_each (report, found->reports) {
        buffer_append_string(out, report == found->reports->items ? "\n" : ",\n");
        json_append_up_to_list(
            out,
            json_pack("{so so so}", "path", json_from_slice(slice_from_string(found->paths[report->input])),
                      "interval", report->interval ? seconds(report->interval) : json_null(), "samples",
                      json_from_count(report->samples)),
            "bursts");
        vector_for_each (burst, &report->bursts) {
            buffer_append_string(out, burst == report->bursts.items ? "\n " : ",\n ");
            json_append(out, burst_to_json(found->profile, burst));
            output_file_drain(file);
        }
        buffer_append_string(out, "]}");
    }
    buffer_append_string(out, "]}\n");
    return NULL;
}

const struct writer bursts_table_writer = {
    .name = "table",
    .shows = RESULT_BURSTS,
    .write = write_table,
};

const struct writer bursts_csv_writer = {
    .name = "csv",
    .suffix = ".csv",
    .shows = RESULT_BURSTS,
    .write = write_csv,
};

const struct writer bursts_json_writer = {
    .name = "json",
    .suffix = ".json",
    .shows = RESULT_BURSTS,
    .write = write_json,
};
