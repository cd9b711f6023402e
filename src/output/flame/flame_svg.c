#include "output/flame/flame_svg.h"

#include <math.h>

#include "base/escape.h"
#include "output/flame/flame_palette.h"
#include "output/flame/flame_script.h"
#include "output/units.h"

/* flame_script.js has these too. The font is monospaced, so that a label's width is known. */
#define COLUMN_PER_FONT_SIZE 0.61
#define LABEL_PADDING 3
#define LEAST_LABEL_COLUMNS 3

static const char style_sheet[] =
    "text{fill:#1c1d21;white-space:pre}"
    ".frames{font-family:ui-monospace,Menlo,Consolas,'DejaVu Sans Mono','Liberation Mono',monospace}"
    ".frames text{pointer-events:none}"
    ".heading{font-size:1.4em;font-weight:600}.remark,.legend text{fill:#565a66}"
    ".vanished text{text-decoration:line-through}.middle text{font-weight:700}.middle rect{stroke:#1c1d21}"
    ".live .frames g{cursor:pointer}.live .frames g:hover rect,.frames .focused rect{stroke:#1c1d21}"
    ".caller rect{fill-opacity:.4}.searching .frames rect{fill-opacity:.35}"
    ".searching .frames .match rect,.fine.match{fill:#ee82ee;fill-opacity:1}.fine{fill:#c9cbd3}"
    ".controls{display:flex;gap:.5em;justify-content:flex-end;align-items:center;height:100%;padding-right:"
    "2px}"
    ".controls *{font:inherit;white-space:nowrap}.controls [aria-pressed=true]{font-weight:700;color:#a0a}";

static double height_of(const struct flame_picture *picture)
{
    return picture->top + picture->rows * picture->style->row_height + picture->bottom;
}

static void append_details(const struct flame_picture *picture, const struct flame_frame *frame)
{
    const struct flame *flame = picture->flame;
    const struct flame_frame *all = &flame->frames.items[0];
    struct buffer *out = &picture->file->text;

    buffer_append_string(out, " (");
    units_append_weight(out, frame->weight, picture->style->unit, escape_for_xml);
    buffer_printf(out, ", %.2f%%", percent_of(frame->weight, all->weight));
    if (flame->before_scale > 0) {
        double before = (double)frame->before * flame->before_scale;

        buffer_printf(out, "; %+.2f%%, was ",
                      100 * ((double)frame->weight - before) /
                          (all->weight ? (double)all->weight : all->width));
        units_append_weight(out,
                            flame->before_scale == 1 ? frame->before : (uint64_t)fmin(round(before), 0x1p63),
                            picture->style->unit, escape_for_xml);
    }
    buffer_append_byte(out, ')');
}

static void draw_frame(struct flame_picture *picture, const struct flame_frame *frame)
{
    const struct flame_style *style = picture->style;
    struct buffer *out = &picture->file->text;
    struct frame_look look = flame_picture_look(picture, frame);
    double scale = (style->width - 2 * FLAME_MARGIN) / picture->flame->frames.items[0].width;
    double x = FLAME_MARGIN + frame->start * scale, width = frame->width * scale;
    uint32_t row = flame_row(picture->flame, frame);
    double y = picture->top + (style->is_inverted ? row : picture->rows - 1 - row) * style->row_height;
    double columns = floor((width - 2 * LABEL_PADDING) / (style->font_size * COLUMN_PER_FONT_SIZE));

    if (picture->flame->is_focused && frame->depth == 1)
        buffer_append_string(out, "<g class='middle'><title>");
    else
        buffer_append_string(out, frame->weight ? "<g><title>" : "<g class='vanished'><title>");
    escape_for_xml(out, look.name);
    append_details(picture, frame);
    /* Neighbours of one colour need a gap between them, but a narrow frame cannot spare it. */
    buffer_printf(out, "</title><rect x='%.2f' y='%.8g' width='%.2f' height='%g' fill='#%06x'/>", x, y,
                  width - fmin(width / 8, 0.5), fmax(style->row_height - 1, style->row_height / 2),
                  look.colour);
    if (columns >= LEAST_LABEL_COLUMNS) {
        buffer_printf(out, "<text x='%.2f' y='%.1f'>", x + LABEL_PADDING,
                      y + (style->row_height - 1) / 2 + style->font_size * 0.35);
        flame_label_set(&picture->label, look.name);
        flame_label_append(out, &picture->label, (size_t)columns);
        buffer_append_string(out, "</text>");
    }
    buffer_append_string(out, "</g>\n");
}

struct legend {
    struct {
        const char *meaning;
        uint32_t colour;
    } entries[FRAME_CODE_KIND_COUNT];
    size_t len;
};

static struct legend legend_of_comparison(void)
{
    return (struct legend){ { { "grew", flame_colour_of_change(1, 2, 1) },
                              { "same", flame_colour_of_change(1, 1, 1) },
                              { "shrank", flame_colour_of_change(2, 1, 1) },
                              { "vanished", FLAME_COLOUR_VANISHED } },
                            4 };
}

static struct legend legend_of_findings(void)
{
    return (struct legend){ { { "rose", flame_colour_of_finding(FINDING_ROSE) },
                              { "fell", flame_colour_of_finding(FINDING_FELL) },
                              { "moved", flame_colour_of_finding(FINDING_MOVED) },
                              { "not found", flame_colour_of_finding(FINDING_NONE) } },
                            4 };
}

/* The kinds that are there, and that the palette tells from plain frames. */
static struct legend legend_of_kinds(const struct flame_picture *picture)
{
    static const char *const meanings[] = { "other", "kernel", "JIT", "inlined", "waker" };
    unsigned palette = picture->style->palette;
    bool is_there[FRAME_CODE_KIND_COUNT] = { false };
    struct legend legend = { .len = 0 };

    vector_for_each (frame, &picture->flame->frames) {
        struct slice name;

        is_there[frame_code_kind(picture->flame->names, frame->name, &name)] = true;
    }
    for (size_t i = 1; i <= FRAME_CODE_KIND_COUNT; i++) {
        enum frame_kind kind = i % FRAME_CODE_KIND_COUNT;
        uint32_t colour = flame_colour_of_kind(palette, kind);

        if (kind ? !is_there[kind] || colour == flame_colour_of_kind(palette, FRAME_PLAIN) : !legend.len)
            continue;
        legend.entries[legend.len].meaning = meanings[kind];
        legend.entries[legend.len++].colour = colour;
    }
    return legend;
}

/* It ends at the right margin, which the script moves. */
static void draw_legend(const struct flame_picture *picture, double y)
{
    struct legend legend = picture->style->findings           ? legend_of_findings()
                           : picture->flame->before_scale > 0 ? legend_of_comparison()
                                                              : legend_of_kinds(picture);
    double size = picture->style->font_size, x = 0;

    buffer_printf(&picture->file->text, "<g class='legend' transform='translate(%g)'>",
                  picture->style->width - FLAME_MARGIN);
    for (size_t i = legend.len; i-- > 0; x -= size * 0.6) {
        x -= size * (1.4 + 0.58 * (double)strlen(legend.entries[i].meaning));
        buffer_printf(&picture->file->text,
                      "<rect x='%.1f' y='%.1f' width='%g' height='%g' rx='2' fill='#%06x'/>"
                      "<text x='%.1f' y='%.1f'>%s</text>",
                      x, y - size * 0.85, size, size, legend.entries[i].colour, x + size * 1.3, y,
                      legend.entries[i].meaning);
    }
    buffer_append_string(&picture->file->text, "</g>\n");
}

static void draw_text(const struct flame_picture *picture, const char *class, double y, struct slice text)
{
    buffer_printf(&picture->file->text, "<text class='%s' x='%d' y='%.1f'>", class, FLAME_MARGIN, y);
    escape_for_xml(&picture->file->text, text);
    buffer_append_string(&picture->file->text, "</text>\n");
}

static void draw_header(const struct flame_picture *picture)
{
    const struct flame_style *style = picture->style;

    buffer_printf(&picture->file->text, "<g class='header'><rect width='100%%' height='%g' fill='#fff'/>\n",
                  picture->top - 2);
    draw_text(picture, "heading", style->font_size * 2, style->title);
    draw_text(picture, "remark", style->font_size * 3.7, style->subtitle);
    draw_legend(picture, style->font_size * 3.7);
    buffer_append_string(&picture->file->text, "</g>\n");
}

void flame_write_svg(struct output_file *file, const struct flame *flame, const struct flame_style *style)
{
    struct flame_picture picture = { file, flame, style, .top = ceil(style->font_size * 4.6),
                                     .bottom = ceil(style->font_size * 2.2) };

    vector_for_each (frame, &flame->frames)
        picture.rows =
            flame_draws(flame, frame) ? MAX_OF(picture.rows, flame_row(flame, frame) + 1) : picture.rows;
    file->is_picture = true;
    buffer_printf(&file->text,
                  "<?xml version='1.0' encoding='UTF-8'?>\n"
                  "<svg xmlns='http://www.w3.org/2000/svg' width='%g' height='%.8g' viewBox='0 0 %g %.8g' "
                  "font-family='system-ui,sans-serif' font-size='%g'>\n<style>%s</style>\n"
                  "<rect width='100%%' height='100%%' fill='#fff'/>\n<g class='frames'>\n",
                  style->width, height_of(&picture), style->width, height_of(&picture), style->font_size,
                  style_sheet);
    vector_for_each (frame, &flame->frames) {
        if (flame_draws(flame, frame) && output_file_drain(file))
            draw_frame(&picture, frame);
    }
    buffer_append_string(&file->text, "</g>\n");
    draw_header(&picture);
    flame_script_write(&picture);
    buffer_append_string(&file->text, "</svg>\n");
    flame_label_deinit(&picture.label);
}
