#include "output/flame/flame_header.h"

#include <math.h>

#include "base/decimal.h"
#include "base/escape.h"
#include "base/search.h"
#include "base/text.h"
#include "output/flame/flame_palette.h"
#include "output/units.h"

/* In font sizes. The font is the viewer's, so the width of a column is a generous guess. */
#define COLUMN_WIDTH 0.58
#define LINE_HEIGHT 1.5
#define HEADING_SIZE 1.4
#define TICK_DISTANCE 10 /* script/axis.js has this too */

struct header {
    struct buffer *out;
    const struct flame_picture *picture;
    double size, room; /* of the font, and between the margins */
    double y;          /* the baseline of the last line */
};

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
                              { "vanished", FLAME_COLOUR_VANISHED },
                              { "moved", flame_colour_of_move(1, 1) } },
                            5 };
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

static double entry_width(const struct header *header, const char *meaning)
{
    return header->size * (1.4 + COLUMN_WIDTH * (double)strlen(meaning));
}

static double legend_width(const struct header *header, const struct legend *legend)
{
    double width = 0;

    for (size_t i = 0; i < legend->len; i++)
        width += entry_width(header, legend->entries[i].meaning) + (i ? header->size * 0.6 : 0);
    return width;
}

static void draw_legend(struct header *header, const struct legend *legend, double x)
{
    double size = header->size;

    buffer_append_string(header->out, "<g class='legend'>");
    for (size_t i = 0; i < legend->len; i++) {
        double width = entry_width(header, legend->entries[i].meaning);

        if (i && x + width > FLAME_MARGIN + header->room + 1) {
            x = FLAME_MARGIN;
            header->y += size * LINE_HEIGHT;
        }
        buffer_printf(header->out,
                      "<rect x='%.1f' y='%.1f' width='%g' height='%g' rx='2' fill='#%06x'/>"
                      "<text x='%.1f' y='%.1f'>%s</text>",
                      x, header->y - size * 0.85, size, size, legend->entries[i].colour, x + size * 1.3,
                      header->y, legend->entries[i].meaning);
        x += width + size * 0.6;
    }
    buffer_append_string(header->out, "</g>\n");
}

static size_t columns_of(const struct header *header, double font_scale)
{
    return (size_t)fmax(header->room / (header->size * font_scale * COLUMN_WIDTH), 2);
}

/* Up to the last blank that fits, if there is one. */
static struct slice take_line(struct slice *text, size_t columns)
{
    struct slice line = text_head(*text, columns);
    const char *blank = line.len < text->len ? memrchr(line.data, ' ', line.len) : NULL;

    line = blank ? slice_between(line.data, blank + 1) : line;
    *text = slice_skip(*text, line.len);
    return line;
}

static void draw_text(struct header *header, const char *class, double font_scale, struct slice text)
{
    size_t columns = columns_of(header, font_scale);

    header->y += header->size * font_scale * LINE_HEIGHT;
    buffer_printf(header->out, "<text class='%s' x='%d' y='%.1f'>", class, FLAME_MARGIN, header->y);
    escape_for_xml(header->out, take_line(&text, columns));
    while (text.len) {
        header->y += header->size * font_scale * LINE_HEIGHT;
        buffer_printf(header->out, "<tspan x='%d' y='%.1f'>", FLAME_MARGIN, header->y);
        escape_for_xml(header->out, take_line(&text, columns));
        buffer_append_string(header->out, "</tspan>");
    }
    buffer_append_string(header->out, "</text>\n");
}

/* As many as fit one line. */
static void draw_changes(struct header *header, const char *lead, const struct flame_changes *changes)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    size_t columns = columns_of(header, 1);

    buffer_append_string(&line, lead);
    for (size_t i = 0; i < changes->len; i++) {
        struct slice name;
        size_t fitting = line.len;

        frame_code_kind(header->picture->flame->names, changes->items[i].name, &name);
        buffer_append_string(&line, i ? ",  " : " ");
        text_shorten(&line, name, 32);
        buffer_append_byte(&line, ' ');
        units_append_share_change(&line, changes->items[i].own.after - changes->items[i].own.before);
        if (i && text_width(buffer_slice(&line)) > columns) {
            line.len = fitting;
            break;
        }
    }
    if (changes->len)
        draw_text(header, "remark changes", 1, buffer_slice(&line));
}

/* Enough to tell times apart that are `gap` nanoseconds from each other. */
static int decimals_for(uint64_t gap)
{
    int decimals = 9;

    for (; decimals > 1 && gap >= 100; gap /= 10)
        decimals--;
    return decimals;
}

/* Each tick is at the start of a sample, and tells that sample's own time. */
static void draw_axis(struct header *header)
{
    const struct flame_style *style = header->picture->style;
    const struct flame_clock *clock = &style->clock;
    double scale = flame_picture_scale(header->picture), distance = header->size * TICK_DISTANCE;
    VECTOR(struct clock_reading) ticks = { 0 };
    uint64_t least_gap = UINT64_MAX;

    vector_for_each (reading, &clock->readings) {
        const struct clock_reading *last = ticks.len ? vector_last(&ticks) : NULL;

        if (last && ((double)(reading->place - last->place) * scale < distance ||
                     (double)reading->place * scale > header->room - distance * 0.7))
            continue;
        if (last && reading->time > last->time)
            least_gap = MIN_OF(least_gap, reading->time - last->time);
        vector_push(&ticks, *reading);
    }
    header->y += header->size * LINE_HEIGHT;
    buffer_append_string(header->out, "<g class='axis'>");
    vector_for_each (tick, &ticks) {
        double x = FLAME_MARGIN + (double)tick->place * scale;

        buffer_printf(header->out, "<path d='M%.1f %.1fv%g'/><text x='%.1f' y='%.1f'>", x,
                      header->y - header->size, header->size * 1.6, x + 3, header->y);
        if (clock->has_times) {
            units_append_seconds(header->out, tick->time, decimals_for(least_gap), '.');
            buffer_append_string(header->out, " s");
        } else {
            units_append_weight(header->out, tick->place, style->unit, escape_for_xml);
        }
        buffer_append_string(header->out, "</text>");
    }
    buffer_append_string(header->out, "</g>\n");
    vector_deinit(&ticks);
}

double flame_header_append(struct buffer *out, const struct flame_picture *picture)
{
    const struct flame_style *style = picture->style;
    struct header header = { out, picture, style->font_size, style->width - 2 * FLAME_MARGIN };
    struct legend legend = style->findings                    ? legend_of_findings()
                           : picture->flame->before_scale > 0 ? legend_of_comparison()
                                                              : legend_of_kinds(picture);
    double beside = header.room - legend_width(&header, &legend);
    bool fits_beside = (double)(text_width(style->subtitle) + 1) * header.size * COLUMN_WIDTH <= beside;

    buffer_append_string(out, "<g class='header'>\n");
    draw_text(&header, "heading", HEADING_SIZE, style->title);
    draw_text(&header, "remark subtitle", 1, style->subtitle);
    if (legend.len && !fits_beside)
        header.y += header.size * LINE_HEIGHT;
    draw_legend(&header, &legend, FLAME_MARGIN + (fits_beside ? beside : 0));
    draw_changes(&header, "Own share rose:", &style->rises);
    draw_changes(&header, "Own share fell:", &style->falls);
    if (style->clock.readings.len)
        draw_axis(&header);
    buffer_append_string(out, "</g>\n");
    return ceil(header.y + header.size * 0.9);
}
