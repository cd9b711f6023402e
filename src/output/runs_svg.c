/* A timeline whose size depends on its pixels, not on the number of samples. */
#include "output/runs_svg.h"

#include <math.h>

#include "analysis/sampling_interval.h"
#include "base/escape.h"
#include "base/search.h"
#include "base/text.h"
#include "input/input.h"
#include "output/runs_writer.h"
#include "output/units.h"

#define WIDTH 1200
#define LEFT 80
#define PLOT_WIDTH 1100
#define BIN_COUNT_MAX 275
#define ROW_COUNT_MAX 128
#define SHADES 4
/* Shorter runs are drawn too, but have no details. */
#define RUNS_WITH_DETAILS 300
#define RUNS_WITH_LABELS 5
/* A tooltip has so many frames from each end of a deep stack. */
#define INNER_FRAMES 12
#define OUTER_FRAMES 4

#define HEADING_HEIGHT 70
#define LOAD_HEIGHT 44
#define AXIS_HEIGHT 50

struct chart {
    struct buffer *out;
    const struct profile *profile;
    const struct run_report *report;
    size_t lanes_per_row, rows, bins;
    int row_height;
    double *shares; /* of the time in which a row is busy, by row and bin */
};

static struct chart chart_for(const struct run_report *report)
{
    struct chart chart = { .report = report };
    uint64_t intervals = report->interval ? run_report_span(report) / report->interval : 1;

    chart.lanes_per_row = (MAX_OF(report->lanes.len, 1) + ROW_COUNT_MAX - 1) / ROW_COUNT_MAX;
    chart.rows = (MAX_OF(report->lanes.len, 1) + chart.lanes_per_row - 1) / chart.lanes_per_row;
    chart.row_height = (int)MIN_OF(512 / chart.rows, 24);
    /* With few samples in a bin, a busy CPU would show stripes. */
    chart.bins = MIN_OF(MAX_OF(intervals / 4, 1), BIN_COUNT_MAX);
    return chart;
}

static int rows_top(void)
{
    return HEADING_HEIGHT + LOAD_HEIGHT + 6;
}

static int rows_bottom(const struct chart *chart)
{
    return rows_top() + (int)chart->rows * chart->row_height;
}

/* From 0 to 1. */
static double progress_at(const struct chart *chart, uint64_t time)
{
    return (double)(time - chart->report->first_time) / (double)MAX_OF(run_report_span(chart->report), 1);
}

static double x_at(const struct chart *chart, uint64_t time)
{
    return LEFT + progress_at(chart, time) * PLOT_WIDTH;
}

static double x_of_bin(const struct chart *chart, size_t bin)
{
    return LEFT + round((double)bin * PLOT_WIDTH / (double)chart->bins);
}

static size_t row_of(const struct chart *chart, int32_t lane)
{
    const struct run_report *report = chart->report;

    return search_count(i, report->lanes.len, report->lanes.items[i] < lane) / chart->lanes_per_row;
}

static void measure_shares(struct chart *chart)
{
    const struct run_report *report = chart->report;
    double per_sample = progress_at(chart, report->first_time + report->interval) * (double)chart->bins;

    chart->shares = memory_zeroed(chart->rows * chart->bins, sizeof(*chart->shares));
    for (size_t i = 0; i < report->busy_len; i++) {
        size_t row = row_of(chart, sample_lane(chart->profile->names, &report->busy[i], report->has_cpus));
        double start = progress_at(chart, report->busy[i].time) * (double)chart->bins;
        size_t bin = MIN_OF((size_t)start, chart->bins - 1);
        /* A sample stands for the interval after it, which may reach into the next bin. */
        double beyond = bin + 1 < chart->bins ? fmax(start + per_sample - (double)bin - 1, 0) : 0;

        chart->shares[row * chart->bins + bin] += (per_sample - beyond) / (double)chart->lanes_per_row;
        if (beyond > 0)
            chart->shares[row * chart->bins + bin + 1] += beyond / (double)chart->lanes_per_row;
    }
}

static int shade_at(const struct chart *chart, size_t row, size_t bin)
{
    double share = chart->shares[row * chart->bins + bin];

    return share > 0 ? (int)fmin(fmax(round(share * SHADES), 1), SHADES) : 0;
}

static void draw_rows(const struct chart *chart)
{
    buffer_printf(chart->out, "<rect class='back' x='%d' y='%d' width='%d' height='%d'/>\n", LEFT, rows_top(),
                  PLOT_WIDTH, rows_bottom(chart) - rows_top());
    for (int shade = 1; shade <= SHADES; shade++) {
        buffer_printf(chart->out, "<path class='busy' stroke-width='%d' opacity='%.2f' d='",
                      chart->row_height - 1, (double)shade / SHADES);
        for (size_t row = 0; row < chart->rows; row++) {
            for (size_t bin = 0, end = 0; bin < chart->bins; bin = end) {
                while (end < chart->bins && shade_at(chart, row, end) == shade_at(chart, row, bin))
                    end++;
                if (shade_at(chart, row, bin) == shade)
                    buffer_printf(chart->out, "M%g %gH%g", x_of_bin(chart, bin),
                                  rows_top() + ((double)row + 0.5) * chart->row_height - 0.5,
                                  x_of_bin(chart, end));
            }
        }
        buffer_append_string(chart->out, "'/>\n");
    }

    size_t step = 1;
    while ((int)step * chart->row_height < 14)
        step *= 2;
    for (size_t row = 0; row < chart->rows && chart->report->lanes.len; row += step)
        buffer_printf(chart->out, "<text class='lane' x='%d' y='%d'>%s %d</text>\n", LEFT - 6,
                      rows_top() + (int)row * chart->row_height + chart->row_height / 2 + 4,
                      chart->report->has_cpus ? "CPU" : "tid",
                      chart->report->lanes.items[row * chart->lanes_per_row]);
}

/* How much of the machine is busy, above the rows. */
static void draw_load(const struct chart *chart)
{
    int bottom = HEADING_HEIGHT + LOAD_HEIGHT;

    buffer_printf(chart->out, "<rect class='back' x='%d' y='%d' width='%d' height='%d'/>\n", LEFT,
                  HEADING_HEIGHT, PLOT_WIDTH, LOAD_HEIGHT);
    buffer_printf(chart->out, "<text class='lane' x='%d' y='%d'>all busy</text>\n", LEFT - 6,
                  HEADING_HEIGHT + 9);
    buffer_printf(chart->out, "<text class='lane' x='%d' y='%d'>none</text>\n", LEFT - 6, bottom);
    buffer_printf(chart->out, "<path fill='#a9b8c9' d='M%d %d", LEFT, bottom);
    for (size_t bin = 0; bin < chart->bins; bin++) {
        double sum = 0;

        for (size_t row = 0; row < chart->rows; row++)
            sum += fmin(chart->shares[row * chart->bins + bin], 1);
        buffer_printf(chart->out, "V%.1fH%g", bottom - sum / (double)chart->rows * LOAD_HEIGHT,
                      x_of_bin(chart, bin + 1));
    }
    buffer_printf(chart->out, "V%dz'/>\n", bottom);
}

static void draw_axis(const struct chart *chart)
{
    uint64_t span = run_report_span(chart->report), step = 1;

    /* 1, 2, 5, 10 and so on. */
    for (int i = 0; span / step > 12; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    for (uint64_t tick = 0; tick <= span / step; tick++) {
        double x = x_at(chart, chart->report->first_time + tick * step);

        buffer_printf(chart->out,
                      "<path stroke='#667' d='M%.1f %dv4'/><text class='tick' x='%.1f' y='%d'>%g s</text>\n",
                      x, rows_bottom(chart), x, rows_bottom(chart) + 16, (double)(tick * step) / 1e9);
    }
}

static void append_stack(struct buffer *out, const struct profile *profile, uint32_t leaf)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    size_t depth = 0, index = 0;

    for (uint32_t node = leaf; node != profile->top; node = nodes[node].parent)
        depth++;

    /* One more frame takes no more room than saying that it is left out. */
    size_t left_out = depth > INNER_FRAMES + OUTER_FRAMES + 1 ? depth - INNER_FRAMES - OUTER_FRAMES : 0;
    for (uint32_t node = leaf; node != profile->top; node = nodes[node].parent, index++) {
        if (left_out && index == INNER_FRAMES)
            buffer_printf(out, "\n  ... %zu more frames", left_out);
        if (index >= INNER_FRAMES && index < INNER_FRAMES + left_out)
            continue;
        buffer_append_string(out, index ? "\n  from " : "\nmostly in ");
        text_shorten(out, name_table_get(profile->names, nodes[node].frame), 100);
    }
}

static void append_details(const struct chart *chart, const struct run *run)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    units_append_duration(&text, run->duration);
    buffer_append_string(&text, " from ");
    units_append_seconds(&text, run->start, 6, '.');
    if (run->cpu != CPU_UNKNOWN)
        buffer_printf(&text, " on CPU %d", run->cpu);
    buffer_printf(&text, ", %zu samples\n", run->len);
    runs_append_thread(&text, chart->profile->names, run);
    append_stack(&text, chart->profile, run->stack);
    escape_for_xml(chart->out, buffer_slice(&text));
}

/* Of a run, in pixels. */
struct mark {
    double x, y, width;
};

static struct mark mark_of(const struct chart *chart, const struct run *run)
{
    double x = x_at(chart, run->start);
    size_t row = row_of(chart, chart->report->has_cpus ? run->cpu : run->labels.tid);

    return (struct mark){ x, rows_top() + (double)row * chart->row_height,
                          fmax(x_at(chart, run->start + run->duration) - x, 2) };
}

static void draw_short_runs(const struct chart *chart, const size_t *order)
{
    CLEANUP(memory_release) bool *is_drawn = memory_zeroed(chart->rows, BIN_COUNT_MAX + 1);

    buffer_printf(chart->out, "<path stroke='#d1342b' stroke-width='%d' d='", chart->row_height - 1);
    for (size_t i = RUNS_WITH_DETAILS; i < chart->report->runs.len; i++) {
        const struct run *run = &chart->report->runs.items[order[i]];
        struct mark mark = mark_of(chart, run);
        size_t row = (size_t)(mark.y - rows_top()) / (size_t)chart->row_height;
        bool *cell =
            &is_drawn[row * (BIN_COUNT_MAX + 1) + (size_t)(progress_at(chart, run->start) * BIN_COUNT_MAX)];

        if (!*cell)
            buffer_printf(chart->out, "M%.0f %gh%.0f", mark.x, mark.y + (chart->row_height - 1) / 2.0,
                          mark.width);
        *cell = true;
    }
    buffer_printf(chart->out,
                  "'><title>a short run; only the %d longest have details here, and the table lists all"
                  "</title></path>\n",
                  RUNS_WITH_DETAILS);
}

static void draw_labels(const struct chart *chart, const size_t *order)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct mark taken[RUNS_WITH_LABELS];
    size_t count = 0;

    for (size_t i = 0; i < MIN_OF(chart->report->runs.len, RUNS_WITH_LABELS); i++) {
        const struct run *run = &chart->report->runs.items[order[i]];
        struct mark label = mark_of(chart, run);
        bool is_free = true;

        text.len = 0;
        units_append_duration(&text, run->duration);
        buffer_append_byte(&text, ' ');
        text_shorten(&text, name_table_get(chart->profile->names, run->leaf), 32);
        label.width = 7.0 * (double)text_width(buffer_slice(&text)) + 8;
        label.x = fmin(label.x, WIDTH - label.width);
        for (size_t j = 0; j < count; j++)
            is_free &= label.x + label.width < taken[j].x || taken[j].x + taken[j].width < label.x;
        if (!is_free)
            continue;
        taken[count++] = label;
        buffer_printf(chart->out, "<text fill='#b02318' x='%.1f' y='%d'>", label.x, HEADING_HEIGHT - 5);
        escape_for_xml(chart->out, buffer_slice(&text));
        buffer_append_string(chart->out, "</text>\n");
    }
}

static void draw_band(const struct chart *chart, const char *class, double x, double width)
{
    buffer_printf(chart->out, "<rect class='%s' x='%.1f' y='%d' width='%.1f' height='%d'/>", class, x,
                  HEADING_HEIGHT, width, rows_bottom(chart) - HEADING_HEIGHT);
}

static void draw_runs(const struct chart *chart)
{
    CLEANUP(memory_release) size_t *order = run_report_by_duration(chart->report);

    if (chart->report->runs.len > RUNS_WITH_DETAILS)
        draw_short_runs(chart, order);
    /* The longest are drawn last, on top, so that the mouse pointer finds them. */
    for (size_t i = MIN_OF(chart->report->runs.len, RUNS_WITH_DETAILS); i-- > 0;) {
        const struct run *run = &chart->report->runs.items[order[i]];
        struct mark mark = mark_of(chart, run);

        buffer_append_string(chart->out, "<g class='run'><title>");
        append_details(chart, run);
        buffer_append_string(chart->out, "</title>");
        draw_band(chart, "band", mark.x, mark.width);
        buffer_printf(chart->out, "<rect x='%.1f' y='%g' width='%.1f' height='%d'/></g>\n", mark.x, mark.y,
                      mark.width, chart->row_height - 1);
    }
    draw_labels(chart, order);
}

static void draw_gaps(const struct chart *chart)
{
    double drawn_until = 0;

    vector_for_each (gap, &chart->report->gaps) {
        double x = x_at(chart, gap->start), end = fmax(x_at(chart, gap->end), x + 1);

        if (end < drawn_until + 1)
            continue;
        drawn_until = end;
        buffer_append_string(chart->out, "<g><title>nothing busy for ");
        units_append_duration(chart->out, gap->end - gap->start);
        buffer_append_string(chart->out, "</title>");
        draw_band(chart, "gap", x, end - x);
        buffer_append_string(chart->out, "</g>\n");
    }
}

static void draw_heading(const struct chart *chart, const char *path)
{
    buffer_printf(chart->out, "<text x='%d' y='24' font-size='16' font-weight='bold'>", LEFT);
    escape_for_xml(chart->out, slice_base_name(slice_from_string(input_display_name(path))));
    buffer_append_string(chart->out, ": ");
    runs_append_summary(chart->out, chart->report);
    buffer_printf(chart->out,
                  "</text>\n<text x='%d' y='42' fill='#556'>Blue is busy. Red is a run: one %s busy and all "
                  "others idle; point at it for details. Time counts from ",
                  LEFT, chart->report->by == RUN_BY_CPU ? "CPU" : "thread");
    units_append_seconds(chart->out, chart->report->first_time, 6, '.');
    buffer_append_string(chart->out, ".</text>\n");
}

static struct error *write_svg(struct output_file *file, void *result, const struct write_options *options)
{
    const struct runs_result *found = result;
    int height = 0, top = 0;

    file->is_picture = true;
    vector_for_each (report, found->reports) {
        struct chart chart = chart_for(report);

        height += rows_bottom(&chart) + AXIS_HEIGHT / 2;
    }
    buffer_printf(&file->text,
                  "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' style='max-width:%dpx' "
                  "preserveAspectRatio='xMinYMin' "
                  "font-family='sans-serif' font-size='12'>\n"
                  "<style>.back{fill:#f3f4f7}.busy{stroke:#4f7cac}.lane{text-anchor:end;fill:#556}"
                  ".tick{text-anchor:middle;fill:#556}.run{fill:#d1342b}.band{opacity:.16}"
                  ".run:hover .band{opacity:.4}.gap{fill:#e0a800;opacity:.3}</style>\n"
                  "<rect width='100%%' height='100%%' fill='#fff'/>\n",
                  WIDTH, height, WIDTH * 3 / 2);
    vector_for_each (report, found->reports) {
        struct chart chart = chart_for(report);

        chart.out = &file->text;
        chart.profile = found->profile;
        measure_shares(&chart);
        buffer_printf(chart.out, "<g transform='translate(0 %d)'>\n", top);
        draw_heading(&chart, found->paths[report->input]);
        draw_load(&chart);
        draw_rows(&chart);
        draw_axis(&chart);
        draw_gaps(&chart);
        draw_runs(&chart);
        buffer_append_string(chart.out, "</g>\n");
        free(chart.shares);
        top += rows_bottom(&chart) + AXIS_HEIGHT / 2;
        output_file_drain(file);
    }
    buffer_append_string(&file->text, "</svg>\n");
    return NULL;
}

const struct writer runs_svg_writer = {
    .name = "svg",
    .suffix = ".svg",
    .shows = RESULT_RUNS,
    .write = write_svg,
};
