#include "output/flame/flame_writer.h"

#include "analysis/flame/focus.h"
#include "analysis/flame/index.h"
#include "analysis/flame/moves.h"
#include "base/escape.h"
#include "output/flame/flame_palette.h"
#include "output/flame/flame_script.h"
#include "output/flame/flame_svg.h"
#include "output/units.h"

/* In pixels, as in flamegraph.pl. */
#define DEFAULT_WIDTH 1200
#define DEFAULT_ROW_HEIGHT 16
#define DEFAULT_FONT_SIZE 12
#define DEFAULT_LEAST_WIDTH 0.1

/* The bytes of a frame beside its name, its weights and their unit; and what a comparison and a chart add. */
#define DRAWN_FRAME_COST 112
#define LISTED_FRAME_COST 11
#define DRAWN_COMPARISON_COST 50
#define LISTED_COMPARISON_COST 16
#define LISTED_CHART_COST 3

static const char *default_title(const struct drawing_options *options, bool is_comparison)
{
    if (options->focus.len)
        return options->is_inverted ? "Callers Above, Callees Below" : "Callees Above, Callers Below";
    if (is_comparison)
        return "Differential Flame Graph";
    return options->is_chart ? "Flame Chart" : options->is_inverted ? "Icicle Graph" : "Flame Graph";
}

static void append_totals(struct buffer *out, struct flame_subject subject, struct weight_unit unit,
                          double before_scale)
{
    struct tally total = profile_total(subject.profile);

    if (subject.comparison) {
        units_append_change(out, subject.comparison->total_before, subject.comparison->total_after, unit,
                            buffer_append);
        buffer_append_string(out, before_scale == 1 ? "" : ", scaled to agree");
        buffer_append_string(out, ". A frame is as wide as both together.");
        return;
    }
    units_append_weight(out, total.weight, unit, buffer_append);
    if (unit.kind == UNIT_NANOSECONDS)
        buffer_printf(out, " of %.*s time", SLICE_ARGS(unit.name));
    if (unit.kind != UNIT_SAMPLES) {
        buffer_append_string(out, " in ");
        units_append_weight(out, total.samples, (struct weight_unit){ UNIT_SAMPLES, SLICE("samples") },
                            buffer_append);
    }
}

static struct flame_cost frame_cost(const struct flame_style *style, bool is_comparison, bool is_chart)
{
    size_t unit = flame_script_name_cost(style->unit.name).drawn;

    return (struct flame_cost){
        DRAWN_FRAME_COST + unit + (is_comparison ? DRAWN_COMPARISON_COST + unit : 0),
        LISTED_FRAME_COST + (is_comparison ? LISTED_COMPARISON_COST : 0) + (is_chart ? LISTED_CHART_COST : 0),
    };
}

static struct error *lay_out(struct flame *flame, struct flame_subject subject,
                             const struct flame_style *style, const struct drawing_options *options,
                             double before_scale)
{
    struct least_width least = options->least_width;
    struct flame_options layout = {
        .is_reversed = options->is_reversed,
        .is_chart = options->is_chart,
        .comparison = subject.comparison,
        .before_scale = before_scale,
        .least_share = (least.is_set ? least.value : DEFAULT_LEAST_WIDTH) /
                       (least.is_percent ? 100 : style->width - 2 * FLAME_MARGIN),
        .is_least_exact = least.is_set,
        .budget = { FLAME_DRAWN_BUDGET, FLAME_LISTED_BUDGET },
        .frame_cost = frame_cost(style, subject.comparison, options->is_chart),
        .name_cost = flame_script_name_cost,
    };

    if (options->focus.len) {
        flame_init_focused(flame, subject.profile, &layout, &options->focus);
    } else {
        flame_init(flame, subject.profile, &layout);
        flame_index_hidden(flame, subject.profile, 0);
    }

    struct error *error = regex_vector_check(&options->focus);
    if (error || flame->frames.items[0].width > 0)
        return error;
    if (flame->is_focused && profile_total(subject.profile).weight)
        return error_create(ERROR_FAILED,
                            "no picture is written, as no function that has weight matches --focus");
    return error_create(ERROR_FAILED, "no picture is written, as %s",
                        subject.profile->tree.tallies.len ? "every stack weighs 0"
                                                          : "there are no stacks to draw");
}

/* `sign` is 1 for a rise. A verdict's picture names only what was found. */
static void offer_change(struct flame_changes *greatest, const struct function_change *change, int sign,
                         const uint8_t *findings)
{
    if (greatest->len < FLAME_CHANGES_MAX && (change->own.after - change->own.before) * sign >= 0.005 &&
        (!findings || findings[change->name] == (sign > 0 ? FINDING_ROSE : FINDING_FELL)))
        greatest->items[greatest->len++] = *change;
}

static void find_changes(struct flame *flame, struct flame_subject subject, struct flame_style *style)
{
    change_vector changes = { 0 };

    comparison_rank(subject.comparison, &changes);
    flame_mark_moves(flame, subject.comparison, &changes);
    /* These are shares of the whole profile, which a focused graph does not show. */
    for (size_t i = 0; i < changes.len && !flame->is_focused; i++) {
        offer_change(&style->rises, &changes.items[i], 1, subject.findings);
        offer_change(&style->falls, &changes.items[changes.len - 1 - i], -1, subject.findings);
    }
    vector_deinit(&changes);
}

static void append_origin(struct buffer *out, const struct flame_clock *clock)
{
    if (!clock->has_times)
        return;
    if (clock->origin == TIME_UNKNOWN) {
        buffer_append_string(out, ". Time counts from each input's first sample.");
        return;
    }
    buffer_append_string(out, ". Time counts from ");
    units_append_seconds(out, clock->origin, 6, '.');
    buffer_append_byte(out, '.');
}

struct error *flame_draw(struct output_file *file, struct flame_subject subject,
                         const struct drawing_options *options, double before_scale)
{
    CLEANUP(buffer_deinit) struct buffer totals = { 0 };
    CLEANUP(flame_deinit) struct flame flame;
    struct flame_style style = {
        .title = slice_from_string(options->title ? options->title
                                                  : default_title(options, subject.comparison != NULL)),
        .unit = options->count_name
                    ? (struct weight_unit){ UNIT_SAMPLES, slice_from_string(options->count_name) }
                    : profile_unit(subject.profile),
        .width = options->width > 0 ? options->width : DEFAULT_WIDTH,
        .row_height = options->row_height > 0 ? options->row_height : DEFAULT_ROW_HEIGHT,
        .font_size = options->font_size > 0 ? options->font_size : DEFAULT_FONT_SIZE,
        .follows_window = options->width == 0,
        .is_inverted = options->is_inverted,
        .draws_rests = !options->least_width.is_set,
        .palette = options->palette,
        .colours_by_prefix = options->colours_by_prefix,
        .findings = subject.findings,
    };
    struct error *error = lay_out(&flame, subject, &style, options, before_scale);

    if (error)
        return error;
    if (subject.comparison)
        find_changes(&flame, subject, &style);
    if (options->is_chart)
        flame_clock_init(&style.clock, subject.profile, flame.frames.items[0].weight);
    if (flame.is_focused) {
        units_append_weight(&totals, flame.frames.items[0].weight, style.unit, buffer_append);
        buffer_printf(&totals, ", or %.2f%% of all: ",
                      percent_of(flame.frames.items[0].weight, profile_total(subject.profile).weight));
    }
    append_totals(&totals, subject, style.unit, before_scale);
    append_origin(&totals, &style.clock);
    style.subtitle = options->subtitle ? slice_from_string(options->subtitle) : buffer_slice(&totals);
    flame_write_svg(file, &flame, &style);
    flame_clock_deinit(&style.clock);
    return NULL;
}

static struct error *write_profile(struct output_file *file, void *result,
                                   const struct write_options *options)
{
    return flame_draw(file, (struct flame_subject){ result }, options->drawing, 1);
}

static struct error *write_comparison(struct output_file *file, void *result,
                                      const struct write_options *options)
{
    const struct comparison *comparison = result;
    bool is_scaled = options->normalizes && comparison->total_before && comparison->total_after;

    return flame_draw(file, (struct flame_subject){ comparison->profile, comparison }, options->drawing,
                      is_scaled ? (double)comparison->total_after / (double)comparison->total_before : 1);
}

static struct error *write_subject(struct output_file *file, void *result,
                                   const struct write_options *options)
{
    return flame_draw(file, *(const struct flame_subject *)result, options->drawing, 1);
}

const struct writer profile_svg_writer = {
    .name = "svg",
    .suffix = ".svg",
    .shows = RESULT_PROFILE,
    .needs.frame_fields = FRAME_FIELD_CODE_KIND,
    .is_flame_graph = true,
    .write = write_profile,
};

const struct writer comparison_svg_writer = {
    .name = "svg",
    .suffix = ".svg",
    .shows = RESULT_COMPARISON,
    .is_flame_graph = true,
    .write = write_comparison,
};

const struct writer flame_svg_writer = {
    .name = "svg",
    .suffix = ".svg",
    .shows = RESULT_FLAME_GRAPH,
    .needs = { .frame_fields = FRAME_FIELD_CODE_KIND, .both_sides = true },
    .is_flame_graph = true,
    .write = write_subject,
};
