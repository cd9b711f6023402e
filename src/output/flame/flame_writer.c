#include "output/flame/flame_writer.h"

#include "analysis/flame_focus.h"
#include "base/escape.h"
#include "output/flame/flame_svg.h"
#include "output/units.h"

/* In pixels, as in flamegraph.pl. */
#define DEFAULT_WIDTH 1200
#define DEFAULT_ROW_HEIGHT 16
#define DEFAULT_FONT_SIZE 12
#define DEFAULT_LEAST_WIDTH 0.1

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

struct error *flame_draw(struct output_file *file, struct flame_subject subject,
                         const struct drawing_options *options, double before_scale)
{
    CLEANUP(buffer_deinit) struct buffer totals = { 0 };
    CLEANUP(flame_deinit) struct flame flame;
    struct least_width least = options->least_width;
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
        .palette = options->palette,
        .colours_by_prefix = options->colours_by_prefix,
        .findings = subject.findings,
    };

    struct flame_options layout = {
        .is_reversed = options->is_reversed,
        .is_chart = options->is_chart,
        .comparison = subject.comparison,
        .before_scale = before_scale,
        .least_share = (least.is_set ? least.value : DEFAULT_LEAST_WIDTH) /
                       (least.is_percent ? 100 : style.width - 2 * FLAME_MARGIN),
        .is_least_exact = least.is_set,
    };
    if (options->focus.len)
        flame_init_focused(&flame, subject.profile, &layout, &options->focus);
    else
        flame_init(&flame, subject.profile, &layout);

    struct error *error = regex_vector_check(&options->focus);
    if (error)
        return error;
    if (flame.frames.items[0].width == 0 && flame.is_focused && profile_total(subject.profile).weight)
        return error_create(ERROR_FAILED,
                            "no picture is written, as no function that has weight matches --focus");
    if (flame.frames.items[0].width == 0)
        return error_create(ERROR_FAILED, "no picture is written, as %s",
                            subject.profile->tree.tallies.len ? "every stack weighs 0"
                                                              : "there are no stacks to draw");
    if (flame.is_focused) {
        units_append_weight(&totals, flame.frames.items[0].weight, style.unit, buffer_append);
        buffer_printf(&totals, ", or %.2f%% of all: ",
                      percent_of(flame.frames.items[0].weight, profile_total(subject.profile).weight));
    }
    append_totals(&totals, subject, style.unit, before_scale);
    style.subtitle = options->subtitle ? slice_from_string(options->subtitle) : buffer_slice(&totals);
    flame_write_svg(file, &flame, &style);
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
