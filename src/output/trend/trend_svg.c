/* A function's series as a chart, with a line for each place. It has no script. */
#include <math.h>

#include "base/escape.h"
#include "base/text.h"
#include "output/trend/trend_result.h"
#include "output/trend/trend_writers.h"

#define WIDTH 1200
#define HEIGHT 500
#define LEFT 70
#define TOP 76
#define PLOT_WIDTH 1000
#define PLOT_HEIGHT 390
#define MOST_GRID_LINES 8
#define LETTER_WIDTH 7
#define LABEL_HEIGHT 13
/* In letters. */
#define WIDEST_HEADING 105
#define WIDEST_SENTENCE 160
#define WIDEST_TIME 24
#define WIDEST_PLACE 17
/* With more places than this, only those that changed are named beside their lines. */
#define MOST_PLACES_NAMED 8

struct chart {
    struct output_file *file;
    struct buffer *out;
    const struct trend_result *result;
    const struct grid *grid;
    const struct trend_change *change; /* the strongest, or NULL */
    bool *has_changed;                 /* by place */
    double grid_step, top_share;
    bool is_row_taken[HEIGHT / LABEL_HEIGHT + 1]; /* by a place's name */
};

static double share_in(const struct chart *chart, uint32_t cell)
{
    return percent_of(chart->result->series[cell].weight, chart->grid->cells.items[cell].weight);
}

static double x_at(const struct chart *chart, double time)
{
    return LEFT + (time + 0.5) * PLOT_WIDTH / (double)chart->grid->times.len;
}

static double y_at(const struct chart *chart, double share)
{
    return TOP + PLOT_HEIGHT * (1 - share / chart->top_share);
}

static void choose_scale(struct chart *chart)
{
    double highest = 0;

    for (uint32_t i = 0; i < chart->grid->cells.len; i++)
        highest = fmax(highest, share_in(chart, i));
    /* 1, 2, 5, 10 and so on. */
    chart->grid_step = 1e-6;
    for (int i = 0; highest / chart->grid_step > MOST_GRID_LINES; i++)
        chart->grid_step *= i % 3 == 1 ? 2.5 : 2;
    chart->top_share = fmax(ceil(highest / chart->grid_step - 1e-9), 1) * chart->grid_step;
}

static void append_short(struct buffer *out, struct slice text, size_t width)
{
    CLEANUP(buffer_deinit) struct buffer shortened = { 0 };

    text_shorten(&shortened, text, width);
    escape_for_xml(out, buffer_slice(&shortened));
}

static void draw_heading(const struct chart *chart)
{
    const struct trend_result *result = chart->result;
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    trend_append_focus(&text, result);
    buffer_printf(chart->out, "<text x='%d' y='24' font-size='16' font-weight='bold'>", LEFT);
    append_short(chart->out, buffer_slice(&text), WIDEST_HEADING);

    text.len = 0;
    if (chart->change)
        trend_append_sentence(&text, result, chart->change);
    else if (result->is_judged)
        buffer_append_string(&text, "No change beyond the noise was found.");
    buffer_printf(chart->out, "</text>\n<text x='%d' y='44'>", LEFT);
    append_short(chart->out, buffer_slice(&text), WIDEST_SENTENCE);

    text.len = 0;
    buffer_printf(&text, "The own share over %s", result->over);
    if (result->by)
        buffer_printf(&text, ", with a line for each %s; point at one for its name", result->by);
    buffer_printf(chart->out, "</text>\n<text x='%d' y='62' class='note'>", LEFT);
    append_short(chart->out, buffer_slice(&text), WIDEST_SENTENCE);
    buffer_append_string(chart->out, ".</text>\n");
}

static void draw_axes(const struct chart *chart)
{
    const slice_vector *times = &chart->grid->times;
    size_t widest = 0;

    for (int line = 0; line * chart->grid_step <= chart->top_share * 1.001; line++) {
        double y = y_at(chart, line * chart->grid_step);

        buffer_printf(chart->out,
                      "<path class='grid' d='M%d %.1fh%d'/><text class='note' text-anchor='end' x='%d' "
                      "y='%.1f'>%g%%</text>\n",
                      LEFT, y, PLOT_WIDTH, LEFT - 6, y + 4, line * chart->grid_step);
    }
    vector_for_each (time, times)
        widest = MAX_OF(widest, MIN_OF(text_width(*time), WIDEST_TIME));

    size_t room = PLOT_WIDTH / ((widest + 3) * LETTER_WIDTH);
    for (size_t time = 0; time < times->len; time += (times->len + room - 1) / room) {
        double x = x_at(chart, (double)time);

        buffer_printf(
            chart->out,
            "<path stroke='#667' d='M%.1f %dv4'/><text class='note' text-anchor='middle' x='%.1f' y='%d'>", x,
            TOP + PLOT_HEIGHT, x, TOP + PLOT_HEIGHT + 18);
        append_short(chart->out, times->items[time], WIDEST_TIME);
        buffer_append_string(chart->out, "</text>\n");
    }
}

static void draw_course(const struct chart *chart)
{
    struct course course = chart->change->finding.course;
    double start = x_at(chart, course.first - 0.5);

    buffer_printf(chart->out, "<rect class='since' x='%.1f' y='%d' width='%.1f' height='%d'/>\n", start, TOP,
                  LEFT + PLOT_WIDTH - start, PLOT_HEIGHT);
}

/* At the right margin, in the nearest free row. */
static void draw_name(struct chart *chart, uint32_t place, double y)
{
    for (int step = 0; step < 7; step++) {
        int row = (int)lround(y / LABEL_HEIGHT) + (step % 2 ? -1 : 1) * ((step + 1) / 2);

        if (row < TOP / LABEL_HEIGHT || row > (TOP + PLOT_HEIGHT) / LABEL_HEIGHT + 1 ||
            chart->is_row_taken[row])
            continue;
        chart->is_row_taken[row] = true;
        buffer_printf(chart->out, "<text x='%d' y='%d'>", LEFT + PLOT_WIDTH + 6, row * LABEL_HEIGHT + 4);
        append_short(chart->out, chart->grid->places.items[place], WIDEST_PLACE);
        buffer_append_string(chart->out, "</text>");
        return;
    }
}

/* The line has a gap where the place has no samples, and a lone point is a dot. */
static void draw_place(struct chart *chart, uint32_t place)
{
    const struct grid *grid = chart->grid;
    uint32_t next_time = UINT32_MAX;
    double y = NAN;

    buffer_printf(chart->out, "<g class='%s'><title>", chart->has_changed[place] ? "changed" : "steady");
    escape_for_xml(chart->out, grid->places.items[place]);
    buffer_append_string(chart->out, "</title><path d='");
    for (uint32_t i = grid->place_starts.items[place]; i < grid->place_starts.items[place + 1]; i++) {
        const struct cell *cell = &grid->cells.items[i];

        if (!cell->weight)
            continue;
        y = y_at(chart, share_in(chart, i));
        buffer_printf(chart->out, cell->time == next_time ? "L%.1f %.1f" : "M%.1f %.1fh0",
                      x_at(chart, cell->time), y);
        next_time = cell->time + 1;
    }
    buffer_append_string(chart->out, "'/>");
    if (!isnan(y) && (chart->has_changed[place] || grid->places.len <= MOST_PLACES_NAMED))
        draw_name(chart, place, y);
    buffer_append_string(chart->out, "</g>\n");
    output_file_drain(chart->file);
}

static struct error *write_svg(struct output_file *file, void *context, const struct write_options *options)
{
    const struct trend_result *result = context;
    const struct grid *grid = result->trend->grid;
    CLEANUP(memory_release) bool *has_changed = memory_zeroed(grid->places.len, sizeof(*has_changed));
    struct chart chart = {
        file, &file->text, result, grid, result->changes.len ? result->changes.items[0] : NULL, has_changed
    };

    if (!result->focused.len)
        return error_create(ERROR_FAILED, "there is nothing to draw");
    file->is_picture = true;
    choose_scale(&chart);
    buffer_printf(
        chart.out,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' style='max-width:%dpx' "
        "font-family='sans-serif' font-size='12'>\n"
        "<style>.note{fill:#556}.grid{stroke:#e2e4ea}.since{fill:#d1342b;opacity:.06}"
        "g path{fill:none;stroke:currentColor;stroke-width:1.5;stroke-linecap:round;stroke-linejoin:round}"
        "g text{fill:currentColor}.steady{color:#4f7cac}.steady path{opacity:%g}.changed{color:#d1342b}"
        "g:hover path{stroke-width:4;opacity:1}</style>\n"
        "<rect width='100%%' height='100%%' fill='#fff'/>\n",
        WIDTH, HEIGHT, WIDTH * 3 / 2, grid->places.len > MOST_PLACES_NAMED ? 0.4 : 1);
    draw_heading(&chart);
    draw_axes(&chart);
    if (chart.change) {
        draw_course(&chart);
        vector_for_each (place, &chart.change->finding.places)
            has_changed[*place] = true;
    }
    /* Those that changed lie on top. */
    for (int round = 0; round < 2; round++) {
        for (uint32_t place = 0; place < grid->places.len; place++) {
            if (has_changed[place] == round)
                draw_place(&chart, place);
        }
    }
    buffer_append_string(chart.out, "</svg>\n");
    return NULL;
}

const struct writer trend_svg_writer = {
    .name = "svg",
    .suffix = ".svg",
    .shows = RESULT_TREND,
    .write = write_svg,
};
