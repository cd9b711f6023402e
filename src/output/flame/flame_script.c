/* The script draws from a list of its own, which holds more frames than the picture and is far smaller.
 * script/frames.js tells its form. */
#include "output/flame/flame_script.h"

#include <inttypes.h>

#include "base/escape.h"
#include "output/flame/flame_hidden.h"
#include "output/units.h"

static const unsigned char script[] = {
#include "output/flame/script/main.js.inc"
};

static void append_forms(struct buffer *out, struct flame_label *label, struct slice name)
{
    flame_label_set(label, name);
    for (size_t i = 0; i < LABEL_FORMS; i++) {
        if (i && slice_equal(label->forms[i], label->forms[i - 1]))
            continue;
        buffer_append_byte(out, ';');
        escape_for_xml(out, label->forms[i]);
    }
    buffer_append_byte(out, '\n');
}

struct flame_cost flame_script_name_cost(struct slice name)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    CLEANUP(flame_label_deinit) struct flame_label label = { 0 };

    append_forms(&text, &label, name);

    size_t listed = text.len + strlen("rrggbb;0");

    text.len = 0;
    escape_for_xml(&text, name);
    return (struct flame_cost){ text.len, listed };
}

/* Returns each name's line, plus 1. The caller owns the result. */
static uint32_t *write_names(struct flame_picture *picture)
{
    const struct flame *flame = picture->flame;
    struct buffer *out = &picture->file->text;
    uint32_t *lines = memory_zeroed(name_table_count(flame->names), sizeof(*lines));
    uint32_t count = 0;

    buffer_append_string(out, "<metadata class='names'>");
    vector_for_each (frame, &flame->frames) {
        if (frame->is_rest || (frame->depth && lines[frame->name]))
            continue;

        struct frame_look look = flame_picture_look(picture, frame);
        buffer_printf(out, "%06x;%d", look.colour, look.kind);
        append_forms(out, &picture->label, look.name);
        lines[frame->name] = frame->depth ? ++count : 0;
        output_file_drain(picture->file);
    }
    buffer_append_string(out, "</metadata>\n");
    return lines;
}

static void write_frame(struct flame_picture *picture, const struct flame_frame *frame, uint32_t name_line,
                        uint64_t gap)
{
    struct buffer *out = &picture->file->text;
    bool is_comparison = picture->flame->before_scale > 0;
    const uint64_t weights[] = { frame->weight, frame->own, gap, frame->before, frame->own_before };
    size_t count = is_comparison ? ARRAY_LEN(weights) : gap ? 3 : frame->own ? 2 : 1;

    buffer_append_string(out, frame->is_caller ? "-" : "");
    buffer_append_number(out, frame->depth);
    buffer_append_byte(out, ' ');
    if (!frame->is_rest)
        buffer_append_number(out, name_line);
    for (size_t i = 0; i < count; i++) {
        buffer_append_byte(out, ' ');
        buffer_append_number(out, weights[i] / picture->flame->weight_step);
    }
    if (is_comparison && !frame->is_rest)
        buffer_printf(out, " %06x%s", flame_picture_look(picture, frame).colour,
                      frame->has_moved ? " m" : "");
    buffer_append_byte(out, '\n');
}

static void write_frames(struct flame_picture *picture, const uint32_t *name_lines)
{
    VECTOR(double) ends = { 0 }; /* by depth: where the next frame would start */

    buffer_append_string(&picture->file->text, "<metadata class='list'>");
    vector_push(&ends, 0);
    vector_for_each (frame, &picture->flame->frames) {
        /* Only a chart has gaps. */
        double gap = picture->style->clock.readings.len ? frame->start - ends.items[frame->depth] : 0;

        write_frame(picture, frame, frame->depth ? name_lines[frame->name] : 0,
                    gap > 0 && gap < 0x1p64 ? (uint64_t)gap : 0);
        ends.items[frame->depth] = frame->start + frame->width;
        ends.len = frame->depth + 1;
        vector_push(&ends, frame->start);
        output_file_drain(picture->file);
    }
    buffer_append_string(&picture->file->text, "</metadata>\n");
    vector_deinit(&ends);
}

static void write_changes(struct flame_picture *picture, const struct flame_changes *changes)
{
    struct buffer *out = &picture->file->text;

    for (size_t i = 0; i < changes->len; i++) {
        struct slice name;

        frame_code_kind(picture->flame->names, changes->items[i].name, &name);
        units_append_share_change(out, changes->items[i].own.after - changes->items[i].own.before);
        append_forms(out, &picture->label, name);
    }
}

static void write_clock(struct flame_picture *picture)
{
    const struct flame_clock *clock = &picture->style->clock;
    struct clock_reading last = { 0 };

    vector_for_each (reading, &clock->readings) {
        buffer_append_number(&picture->file->text,
                             (reading->place - last.place) / picture->flame->weight_step);
        if (clock->has_times)
            buffer_printf(&picture->file->text, " %" PRId64, (int64_t)(reading->time - last.time));
        buffer_append_byte(&picture->file->text, '\n');
        last = *reading;
    }
}

static void write_settings(struct flame_picture *picture)
{
    const struct flame_style *style = picture->style;
    const struct flame *flame = picture->flame;

    buffer_printf(
        &picture->file->text,
        "{\"width\":%g,\"followsWindow\":%d,\"margin\":%d,\"rows\":%u,\"rowHeight\":%g,\"fontSize\":%g,"
        "\"isInverted\":%d,\"isTime\":%d,\"isFocused\":%d,\"callerRows\":%u,\"drawsRests\":%d,"
        "\"beforeScale\":%.17g,\"weightStep\":\"%" PRIu64 "\"}",
        style->width, style->follows_window, FLAME_MARGIN, picture->rows, style->row_height, style->font_size,
        style->is_inverted, style->unit.kind == UNIT_NANOSECONDS, flame->is_focused, flame->caller_rows,
        style->draws_rests, flame->before_scale, flame->weight_step);
}

void flame_script_write(struct flame_picture *picture)
{
    struct buffer *out = &picture->file->text;
    CLEANUP(memory_release) uint32_t *name_lines = write_names(picture);

    write_frames(picture, name_lines);
    buffer_append_string(out, "<metadata class='hidden'>");
    flame_hidden_pack(out, picture->flame, FLAME_HIDDEN_BUDGET);
    buffer_append_string(out, "</metadata>\n<metadata class='greatest'>");
    write_changes(picture, &picture->style->rises);
    write_changes(picture, &picture->style->falls);
    buffer_append_string(out, "</metadata>\n<metadata class='clock'>");
    write_clock(picture);
    buffer_append_string(out, "</metadata>\n<metadata class='settings'>");
    write_settings(picture);
    buffer_append_string(out, "</metadata>\n<metadata class='unit'>");
    escape_for_xml(out, picture->style->unit.name);
    /* A page may hold several pictures, so the script has no globals. */
    buffer_append_string(out, "</metadata>\n<script><![CDATA[\n(function () {\n\"use strict\";\n");
    buffer_append(out, (struct slice){ (const char *)script, sizeof(script) });
    buffer_append_string(out, "})();\n]]></script>\n");
}
