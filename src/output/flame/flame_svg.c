#include "output/flame/flame_svg.h"

#include <math.h>

#include "base/escape.h"
#include "output/flame/flame_header.h"
#include "output/flame/flame_script.h"
#include "output/units.h"

/* script/words.js has these too. The font is monospaced, so that a label's width is known. */
#define COLUMN_PER_FONT_SIZE 0.61
#define LABEL_PADDING 3
#define LEAST_LABEL_COLUMNS 3

/* In pixels: the narrowest outline of frames that are not drawn, and the gap that one may bridge. */
#define LEAST_OUTLINE 1
#define OUTLINE_GAP 0.25

static const unsigned char style_sheet[] = {
#include "output/flame/flame.css.inc"
};

static double bar_height(const struct flame_style *style)
{
    return fmax(style->row_height - 1, style->row_height / 2);
}

static double y_of(const struct flame_picture *picture, uint32_t row)
{
    const struct flame_style *style = picture->style;

    return picture->top + (style->is_inverted ? row : picture->rows - 1 - row) * style->row_height;
}

static void append_details(const struct flame_picture *picture, const struct flame_frame *frame)
{
    const struct flame *flame = picture->flame;
    const struct flame_frame *all = &flame->frames.items[0];
    struct buffer *out = &picture->file->text;
    double share = percent_of(frame->weight, all->weight),
           share_before = percent_of(frame->before, all->before);

    buffer_append_string(out, " (");
    units_append_weight(out, frame->weight, picture->style->unit, escape_for_xml);
    buffer_printf(out, ", %.2f%%", share);
    if (flame->before_scale > 0) {
        double before = round((double)frame->before * flame->before_scale);

        buffer_append_string(out, "; ");
        units_append_share_change(out, share - share_before);
        buffer_append_string(out, " in share, was ");
        units_append_weight(out, flame->before_scale == 1 ? frame->before : (uint64_t)fmin(before, 0x1p63),
                            picture->style->unit, escape_for_xml);
        buffer_printf(out, ", %.2f%%%s", share_before,
                      !frame->has_moved ? ""
                      : frame->weight   ? "; moved here"
                                        : "; moved away");
    }
    buffer_append_byte(out, ')');
}

static const char *start_tag(const struct flame *flame, const struct flame_frame *frame)
{
    if (flame->is_focused && frame->depth == 1)
        return "<g class='middle'>";
    if (frame->has_moved)
        return "<g class='moved'>";
    return frame->weight ? "<g>" : "<g class='vanished'>";
}

static void draw_frame(struct flame_picture *picture, const struct flame_frame *frame)
{
    const struct flame_style *style = picture->style;
    struct buffer *out = &picture->file->text;
    struct frame_look look = flame_picture_look(picture, frame);
    double scale = flame_picture_scale(picture);
    double x = FLAME_MARGIN + frame->start * scale, width = frame->width * scale;
    double y = y_of(picture, flame_row(picture->flame, frame));
    double columns = floor((width - 2 * LABEL_PADDING) / (style->font_size * COLUMN_PER_FONT_SIZE));

    buffer_printf(out, "%s<title>", start_tag(picture->flame, frame));
    escape_for_xml(out, look.name);
    append_details(picture, frame);
    /* Neighbours of one colour need a gap between them, but a narrow frame cannot spare it. */
    buffer_printf(out, "</title><rect x='%.2f' y='%.8g' width='%.2f' height='%g' fill='#%06x'/>", x, y,
                  width - fmin(width / 8, 0.5), bar_height(style), look.colour);
    if (columns >= LEAST_LABEL_COLUMNS) {
        buffer_printf(out, "<text x='%.2f' y='%.1f'>", x + LABEL_PADDING,
                      y + (style->row_height - 1) / 2 + style->font_size * 0.35);
        flame_label_set(&picture->label, look.name);
        flame_label_append(out, &picture->label, (size_t)columns);
        buffer_append_string(out, "</text>");
    }
    buffer_append_string(out, "</g>\n");
}

/* Neighbouring callees of drawn frames that are not drawn themselves. Without it they would look like their
 * callers' own weight. */
struct outline {
    uint32_t row;
    double start, end; /* in pixels */
};

typedef VECTOR(struct outline) outline_vector;

static void find_outlines(const struct flame_picture *picture, outline_vector *outlines)
{
    const struct flame *flame = picture->flame;
    double scale = flame_picture_scale(picture);
    uint32_t undrawn_depth = UINT32_MAX; /* of the frame whose callees are being passed */

    vector_for_each (frame, &flame->frames) {
        if (!frame->depth || frame->depth > undrawn_depth)
            continue;
        undrawn_depth = flame_draws(flame, frame) ? UINT32_MAX : frame->depth;
        if (undrawn_depth == UINT32_MAX)
            continue;

        struct outline next = { flame_row(flame, frame), frame->start * scale,
                                (frame->start + frame->width) * scale };
        struct outline *last = outlines->len ? vector_last(outlines) : NULL;
        if (last && last->row == next.row && next.start - last->end < OUTLINE_GAP)
            last->end = next.end;
        else if (last && last->end - last->start < LEAST_OUTLINE)
            *last = next;
        else
            vector_push(outlines, next);
    }
    if (outlines->len && vector_last(outlines)->end - vector_last(outlines)->start < LEAST_OUTLINE)
        outlines->len--;
}

static void draw_outlines(const struct flame_picture *picture, const outline_vector *outlines, double height)
{
    struct buffer *out = &picture->file->text;

    buffer_printf(out, "<g class='outlines'><path class='fine' stroke='#c9cbd3' stroke-width='%g' d='",
                  bar_height(picture->style));
    vector_for_each (outline, outlines)
        buffer_printf(out, "M%.1f %.8gh%.1f", FLAME_MARGIN + outline->start,
                      y_of(picture, outline->row) + bar_height(picture->style) / 2,
                      outline->end - outline->start);
    buffer_printf(
        out,
        "'/><text class='remark' x='%d' y='%.1f'>Grey stands for frames that are not drawn.</text></g>\n",
        FLAME_MARGIN, height - picture->bottom * 0.3);
}

static uint32_t count_rows(const struct flame *flame, const outline_vector *outlines)
{
    uint32_t rows = 0;

    vector_for_each (frame, &flame->frames)
        rows = flame_draws(flame, frame) ? MAX_OF(rows, flame_row(flame, frame) + 1) : rows;
    vector_for_each (outline, outlines)
        rows = MAX_OF(rows, outline->row + 1);
    return rows;
}

void flame_write_svg(struct output_file *file, const struct flame *flame, const struct flame_style *style)
{
    struct flame_picture picture = { file, flame, style, .bottom = ceil(style->font_size * 2.2) };
    CLEANUP(buffer_deinit) struct buffer header = { 0 };
    outline_vector outlines = { 0 };

    if (style->draws_rests)
        find_outlines(&picture, &outlines);
    picture.top = flame_header_append(&header, &picture);
    picture.rows = count_rows(flame, &outlines);

    double height = picture.top + picture.rows * style->row_height + picture.bottom;
    file->is_picture = true;
    buffer_printf(&file->text,
                  "<?xml version='1.0' encoding='UTF-8'?>\n"
                  "<svg xmlns='http://www.w3.org/2000/svg' width='%g' height='%.8g' viewBox='0 0 %g %.8g' "
                  "font-family='system-ui,sans-serif' font-size='%g'>\n<style>\n%.*s</style>\n"
                  "<rect width='100%%' height='100%%' fill='#fff'/>\n<g class='frames'>\n",
                  style->width, height, style->width, height, style->font_size, (int)sizeof(style_sheet),
                  (const char *)style_sheet);
    vector_for_each (frame, &flame->frames) {
        if (flame_draws(flame, frame) && output_file_drain(file))
            draw_frame(&picture, frame);
    }
    buffer_append_string(&file->text, "</g>\n");
    if (outlines.len)
        draw_outlines(&picture, &outlines, height);
    buffer_append(&file->text, buffer_slice(&header));
    flame_script_write(&picture);
    buffer_append_string(&file->text, "</svg>\n");
    flame_label_deinit(&picture.label);
    vector_deinit(&outlines);
}
