#include "cli/drawing.h"

#include "base/decimal.h"
#include "base/escape.h"
#include "output/flame/flame_palette.h"
#include "output/flame/flame_svg.h"
#include "output/units.h"

/* In pixels, as in flamegraph.pl. */
#define DEFAULT_WIDTH 1200
#define DEFAULT_ROW_HEIGHT 16
#define DEFAULT_FONT_SIZE 12
#define DEFAULT_LEAST_WIDTH 0.1

static struct error *parse_between(const char *value, double least, double most, double *number)
{
    if (decimal_parse_real(slice_from_string(value), number) && *number >= least && *number <= most)
        return NULL;
    return error_create(ERROR_USAGE, "give a number from %g to %g", least, most);
}

static struct error *parse_width(void *field, const char *value)
{
    return parse_between(value, 50, 100000, field);
}

static struct error *parse_height(void *field, const char *value)
{
    return parse_between(value, 1, 1000, field);
}

static struct error *parse_least_width(void *field, const char *value)
{
    struct least_width *least = field;
    struct slice text = slice_from_string(value);

    least->is_set = true;
    least->is_percent = slice_cut_suffix(&text, "%");
    return decimal_parse_real(text, &least->value)
               ? NULL
               : error_create(ERROR_USAGE, "give pixels or a share, as in 2 or 0.5%%");
}

#define FIELD(member) offsetof(struct drawing_options, member)

/* clang-format off */
const struct cli_option drawing_option_table[] = {
    { .name = "title", .kind = OPTION_TEXT, .field = FIELD(title), .value_name = "TEXT", .help = "the heading" },
    { .name = "subtitle", .kind = OPTION_TEXT, .field = FIELD(subtitle), .value_name = "TEXT",
      .help = "the line below it (default: the totals)" },
    { .name = "width", .kind = OPTION_CUSTOM, .field = FIELD(width), .value_name = "PIXELS", .parse = parse_width,
      .help = "of the picture (default: the window's)" },
    { .name = "height", .kind = OPTION_CUSTOM, .field = FIELD(row_height), .value_name = "PIXELS",
      .parse = parse_height, .help = "of a frame (default: 16)" },
    { .name = "minwidth", .kind = OPTION_CUSTOM, .field = FIELD(least_width), .value_name = "PIXELS",
      .parse = parse_least_width, .help = "leave out narrower frames; may end in %" },
    { .name = "fontsize", .kind = OPTION_CUSTOM, .field = FIELD(font_size), .value_name = "PIXELS",
      .parse = parse_height, .help = "of a label (default: 12)" },
    { .name = "countname", .kind = OPTION_TEXT, .field = FIELD(count_name), .value_name = "TEXT",
      .help = "what weights count (default: their unit)" },
    { .name = "colors", .kind = OPTION_CHOICE, .field = FIELD(palette), .value_name = "PALETTE",
      .choices = flame_palette_names, .help = "hot (default), java, js, mem, io, blue, ..." },
    { .name = "hash", .field = FIELD(colours_by_prefix), .help = "give similar names similar colours" },
    { .name = "reverse", .field = FIELD(is_reversed), .help = "merge stacks from their leaves" },
    { .name = "inverted", .field = FIELD(is_inverted), .help = "put the root at the top" },
    { .name = "flamechart", .field = FIELD(is_chart), .help = "lay frames out in the order of time" },
    { 0 },
};
/* clang-format on */

struct needs drawing_needs(const struct drawing_options *options)
{
    return (struct needs){ FRAME_FIELD_CODE_KIND, .timeline = options->is_chart };
}

static const char *default_title(const struct drawing_options *options, bool is_comparison)
{
    if (is_comparison)
        return "Differential Flame Graph";
    return options->is_chart ? "Flame Chart" : options->is_inverted ? "Icicle Graph" : "Flame Graph";
}

static void append_totals(struct buffer *out, const struct job *job, struct weight_unit unit,
                          double before_scale)
{
    struct tally total = profile_total(&job->profile);

    if (before_scale > 0) {
        units_append_change(out, total, unit, buffer_append);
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

struct error *drawing_write(struct output_file *file, const struct job *job,
                            const struct drawing_options *options, double before_scale)
{
    CLEANUP(buffer_deinit) struct buffer totals = { 0 };
    CLEANUP(flame_deinit) struct flame flame;
    struct least_width least = options->least_width;
    struct flame_style style = {
        .title =
            slice_from_string(options->title ? options->title : default_title(options, before_scale > 0)),
        .unit = options->count_name
                    ? (struct weight_unit){ UNIT_SAMPLES, slice_from_string(options->count_name) }
                    : profile_unit(&job->profile),
        .width = options->width > 0 ? options->width : DEFAULT_WIDTH,
        .row_height = options->row_height > 0 ? options->row_height : DEFAULT_ROW_HEIGHT,
        .font_size = options->font_size > 0 ? options->font_size : DEFAULT_FONT_SIZE,
        .follows_window = options->width == 0,
        .is_inverted = options->is_inverted,
        .palette = options->palette,
        .colours_by_prefix = options->colours_by_prefix,
    };

    flame_init(&flame, &job->profile,
               &(struct flame_options){
                   .is_reversed = options->is_reversed,
                   .is_chart = options->is_chart,
                   .before_scale = before_scale,
                   .least_share = (least.is_set ? least.value : DEFAULT_LEAST_WIDTH) /
                                  (least.is_percent ? 100 : style.width - 2 * FLAME_MARGIN),
                   .is_least_exact = least.is_set,
               });
    if (flame.frames.items[0].width == 0)
        return error_create(ERROR_FAILED, "no picture is written, as %s",
                            job->profile.tree.tallies.len ? "every stack weighs 0"
                                                          : "there are no stacks to draw");
    append_totals(&totals, job, style.unit, before_scale);
    style.subtitle = options->subtitle ? slice_from_string(options->subtitle) : buffer_slice(&totals);
    flame_write_svg(file, &flame, &style);
    return NULL;
}
