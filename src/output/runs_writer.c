#include "output/runs_writer.h"

#include <inttypes.h>

#include "base/escape.h"
#include "input/input.h"
#include "output/csv.h"
#include "output/folded_writer.h"
#include "output/json.h"
#include "output/table.h"
#include "output/units.h"

void runs_append_thread(struct buffer *out, const struct name_table *names, const struct run *run)
{
    buffer_append(out, run->labels.comm ? name_table_get(names, run->labels.comm) : SLICE("[unknown]"));
    if (run->labels.tid != ID_UNKNOWN)
        buffer_printf(out, " (%d)", run->labels.tid);
    if (run->threads > 1)
        buffer_printf(out, " +%u", run->threads - 1);
}

void runs_append_summary(struct buffer *out, const struct run_report *report)
{
    uint64_t in_runs = run_report_time_in_runs(report), span = run_report_span(report);

    if (report->runs.len) {
        buffer_printf(out, "%zu %s ", report->runs.len, report->runs.len == 1 ? "run takes" : "runs take");
        units_append_duration(out, in_runs);
        buffer_printf(out, ", %.1f%% of ", 100.0 * (double)in_runs / (double)span);
    } else {
        buffer_append_string(out, "no runs in ");
    }
    units_append_duration(out, span);
}

static void write_run_rows(struct output_file *file, const struct name_table *names,
                           const struct run_report *report)
{
    static const struct column columns[] = { { "Start", true },    { "After", true },   { "Duration", true },
                                             { "CPU", true },      { "Thread", false }, { "Samples", true },
                                             { "Function", false } };
    CLEANUP(memory_release) size_t *order = run_report_by_duration(report);
    CLEANUP(buffer_deinit) struct buffer cell = { 0 };
    CLEANUP(table_deinit) struct table table;

    table_init(&table, columns, ARRAY_LEN(columns));
    for (size_t i = 0; i < report->runs.len; i++) {
        const struct run *run = &report->runs.items[order[i]];

        units_append_seconds(&cell, run->start, 6, '.');
        table_take(&table, &cell);
        buffer_append_byte(&cell, '+');
        units_append_seconds(&cell, run->start - report->first_time, 3, '.');
        table_take(&table, &cell);
        units_append_duration(&cell, run->duration);
        table_take(&table, &cell);
        buffer_printf(&cell, run->cpu == CPU_UNKNOWN ? "-" : "%d", run->cpu);
        table_take(&table, &cell);
        runs_append_thread(&cell, names, run);
        table_take(&table, &cell);
        buffer_append_number(&cell, run->len);
        table_take(&table, &cell);
        table_add(&table, name_table_get(names, run->leaf));
    }
    table_write(&table, file);
    buffer_append_byte(&file->text, '\n');
}

static void write_gap_rows(struct output_file *file, const struct run_report *report)
{
    static const struct column columns[] = { { "Start", true }, { "End", true }, { "Duration", true } };
    CLEANUP(buffer_deinit) struct buffer cell = { 0 };
    CLEANUP(table_deinit) struct table table;

    buffer_printf(&file->text, "\n%zu gap%s with nothing busy\n", report->gaps.len,
                  report->gaps.len == 1 ? "" : "s");
    table_init(&table, columns, ARRAY_LEN(columns));
    vector_for_each (gap, &report->gaps) {
        units_append_seconds(&cell, gap->start, 6, '.');
        table_take(&table, &cell);
        units_append_seconds(&cell, gap->end, 6, '.');
        table_take(&table, &cell);
        units_append_duration(&cell, gap->end - gap->start);
        table_take(&table, &cell);
    }
    if (report->gaps.len)
        table_write(&table, file);
}

static struct error *write_table(struct output_file *file, void *result, const struct write_options *options)
{
    const struct runs_result *found = result;
    vector_for_each (report, found->reports) {
        if (found->reports->len > 1) {
            buffer_append_string(&file->text, report == found->reports->items ? "" : "\n");
            escape_for_terminal(&file->text,
                                slice_from_string(input_display_name(found->paths[report->input])));
            buffer_append_string(&file->text, ":\n");
        }
        if (report->runs.len)
            write_run_rows(file, found->profile->names, report);
        runs_append_summary(&file->text, report);
        buffer_append_byte(&file->text, '\n');
        if (found->has_gaps)
            write_gap_rows(file, report);
    }
    return NULL;
}

static double seconds(uint64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static json_t *run_to_json(const struct profile *profile, const struct run *run)
{
    CLEANUP(buffer_deinit) struct buffer stack = { 0 };

    folded_append_stack(&stack, profile, run->stack);
    return json_pack(
        "{sf sf sf sI sI so so so so so}", "start", seconds(run->start), "end", seconds(run->end), "duration",
        seconds(run->duration), "samples", (json_int_t)run->len, "threads", (json_int_t)run->threads, "cpu",
        json_from_id(run->cpu == CPU_UNKNOWN ? ID_UNKNOWN : run->cpu), "pid", json_from_id(run->labels.pid),
        "tid", json_from_id(run->labels.tid), "comm",
        run->labels.comm ? json_from_slice(name_table_get(profile->names, run->labels.comm)) : json_null(),
        "stack", json_from_slice(buffer_slice(&stack)));
}

static struct error *write_json(struct output_file *file, void *result, const struct write_options *options)
{
    const struct runs_result *found = result;
    struct buffer *out = &file->text;

    buffer_append_string(out, "{\"inputs\": [");
    vector_for_each (report, found->reports) {
        buffer_append_string(out, report == found->reports->items ? "\n" : ",\n");
        json_append_up_to_list(
            out,
            json_pack("{so so so}", "path", json_from_slice(slice_from_string(found->paths[report->input])),
                      "interval", report->interval ? json_real(seconds(report->interval)) : json_null(),
                      "samples", json_from_count(report->samples)),
            "runs");
        vector_for_each (run, &report->runs) {
            buffer_append_string(out, run == report->runs.items ? "\n " : ",\n ");
            json_append(out, run_to_json(found->profile, run));
            output_file_drain(file);
        }
        if (found->has_gaps)
            buffer_append_string(out, "], \"gaps\": [");
        vector_for_each (gap, &report->gaps) {
            buffer_append_string(out, gap == report->gaps.items ? "\n " : ",\n ");
            json_append(out, json_pack("{sf sf sf}", "start", seconds(gap->start), "end", seconds(gap->end),
                                       "duration", seconds(gap->end - gap->start)));
            output_file_drain(file);
        }
        buffer_append_string(out, "]}");
    }
    buffer_append_string(out, "]}\n");
    return NULL;
}

static void start_csv_row(struct output_file *file, const char *kind, uint64_t start, uint64_t end,
                          uint64_t duration)
{
    buffer_append_string(&file->text, kind);
    csv_add_seconds(file, start);
    csv_add_seconds(file, end);
    csv_add_seconds(file, duration);
}

static void write_csv_rows(struct output_file *file, const struct profile *profile,
                           const struct run_report *report, struct slice path)
{
    CLEANUP(buffer_deinit) struct buffer stack = { 0 };

    vector_for_each (run, &report->runs) {
        start_csv_row(file, "run", run->start, run->end, run->duration);
        buffer_printf(&file->text, ",%zu,%u", run->len, run->threads);
        csv_add_id(file, run->cpu == CPU_UNKNOWN ? ID_UNKNOWN : run->cpu);
        csv_add_id(file, run->labels.pid);
        csv_add_id(file, run->labels.tid);
        csv_add_text(file, run->labels.comm ? name_table_get(profile->names, run->labels.comm) : SLICE(""));
        stack.len = 0;
        folded_append_stack(&stack, profile, run->stack);
        csv_add_text(file, buffer_slice(&stack));
        csv_add_text(file, path);
        buffer_append_byte(&file->text, '\n');
        output_file_drain(file);
    }
    vector_for_each (gap, &report->gaps) {
        start_csv_row(file, "gap", gap->start, gap->end, gap->end - gap->start);
        buffer_append_string(&file->text, ",0,0,,,,,");
        csv_add_text(file, path);
        buffer_append_byte(&file->text, '\n');
        output_file_drain(file);
    }
}

static struct error *write_csv(struct output_file *file, void *result, const struct write_options *options)
{
    const struct runs_result *found = result;

    buffer_append_string(&file->text,
                         "kind,start,end,duration,samples,threads,cpu,pid,tid,comm,stack,path\n");
    vector_for_each (report, found->reports)
        write_csv_rows(file, found->profile, report, slice_from_string(found->paths[report->input]));
    return NULL;
}

static struct error *write_timestamps(struct output_file *file, void *result,
                                      const struct write_options *options)
{
    const struct runs_result *found = result;
    vector_for_each (report, found->reports) {
        for (size_t i = 0; i < report->busy_len && output_file_drain(file); i++) {
            units_append_seconds(&file->text, report->busy[i].time, report->busy[i].time_digits, ' ');
            buffer_append_byte(&file->text, '\n');
        }
    }
    return NULL;
}

static void append_sample(struct buffer *out, const struct profile *profile,
                          const struct timed_sample *sample)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    struct labels labels = labels_get(profile->names, sample->labels);

    buffer_printf(out, "%s ", labels.comm ? name_table_get(profile->names, labels.comm).data : "[unknown]");
    if (labels.pid != ID_UNKNOWN)
        buffer_printf(out, "%5d/%-5d ", labels.pid, labels.tid);
    else
        buffer_printf(out, "%5d ", labels.tid == ID_UNKNOWN ? -1 : labels.tid);
    if (sample->cpu != CPU_UNKNOWN)
        buffer_printf(out, "[%03d] ", sample->cpu);
    units_append_seconds(out, sample->time, sample->time_digits, '.');
    buffer_printf(out, ": %10" PRIu64 " %s: \n", sample->weight,
                  labels.event ? name_table_get(profile->names, labels.event).data : "samples");
    /* The root frame is the header's comm, if there is one. */
    for (uint32_t node = sample->node; (labels.comm ? nodes[node].parent : node) != profile->top;
         node = nodes[node].parent)
        buffer_printf(out, "\t%16x %s ([unknown])\n", 0,
                      name_table_get(profile->names, nodes[node].frame).data);
    buffer_append_byte(out, '\n');
}

/* Copies the samples of one input's runs, or prints them as perf would if the input has no text. */
static struct error *write_samples(struct output_file *file, const struct profile *profile,
                                   const struct run_report *report, const struct kept_text *text)
{
    vector_for_each (run, &report->runs) {
        for (size_t i = run->first; i < run->first + run->len && output_file_drain(file); i++) {
            struct error *error = NULL;

            if (text->fd > 0)
                error = kept_text_append(text, report->busy[i].offset, report->busy[i].len, &file->text);
            else
                append_sample(&file->text, profile, &report->busy[i]);

            if (error)
                return error;
        }
    }
    return NULL;
}

static struct error *write_perf(struct output_file *file, void *result, const struct write_options *options)
{
    const struct runs_result *found = result;
    struct error *error = NULL;

    vector_for_each (report, found->reports)
        error_keep_first(&error, write_samples(file, found->profile, report, found->texts[report->input]));
    return error;
}

static struct error *write_folded(struct output_file *file, void *result, const struct write_options *options)
{
    const struct runs_result *found = result;

    runs_retally(found->profile, found->reports);
    folded_write(file, found->profile, options->threads);
    return NULL;
}

const struct writer runs_table_writer = {
    .name = "table",
    .shows = RESULT_RUNS,
    .write = write_table,
};

const struct writer runs_perf_writer = {
    .name = "perf",
    .suffix = ".perf",
    .shows = RESULT_RUNS,
    .needs.text = true,
    .write = write_perf,
};

const struct writer runs_folded_writer = {
    .name = "folded",
    .suffix = ".folded",
    .shows = RESULT_RUNS,
    .write = write_folded,
};

const struct writer runs_timestamps_writer = {
    .name = "timestamps",
    .shows = RESULT_RUNS,
    .write = write_timestamps,
};

const struct writer runs_json_writer = {
    .name = "json",
    .suffix = ".json",
    .shows = RESULT_RUNS,
    .write = write_json,
};

const struct writer runs_csv_writer = {
    .name = "csv",
    .suffix = ".csv",
    .shows = RESULT_RUNS,
    .write = write_csv,
};
