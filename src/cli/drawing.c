#include "cli/drawing.h"

#include "base/decimal.h"
#include "output/flame/flame_palette.h"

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

const struct cli_option drawing_focus_option[] = {
    { .name = "focus", .kind = OPTION_REGEX, .field = FIELD(focus), .value_name = "REGEX",
      .help = "draw a function's callees above it and its callers below" },
    { 0 },
};
/* clang-format on */

struct error *drawing_check_focus(const struct drawing_options *options, const struct writer *writer)
{
    if (!options->focus.len)
        return NULL;
    if (!writer->is_flame_graph)
        return error_create(ERROR_USAGE, "here --focus draws a picture, as with -o FILE.svg; for a table use "
                                         "foldstack report --focus, and for the stacks --include");
    if (options->is_chart || options->is_reversed)
        return error_create(ERROR_USAGE, "--focus merges stacks from the function, so %s cannot be used",
                            options->is_chart ? "--flamechart" : "--reverse");
    return NULL;
}

unsigned drawing_frame_fields(const struct drawing_options *options)
{
    return options->focus.len ? FRAME_FIELD_ROOT | FRAME_FIELD_SHOWN_SOURCE : 0;
}

void drawing_options_deinit(struct drawing_options *options)
{
    regex_vector_deinit(&options->focus);
}
