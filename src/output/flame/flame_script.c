/* The script draws from a list of its own, which holds more frames than the picture and is far smaller.
 * flame_script.js tells its form. */
#include "output/flame/flame_script.h"

#include "base/escape.h"

static const unsigned char script[] = {
#include "output/flame/flame_script.js.inc"
};

static void write_name(struct flame_picture *picture, const struct flame_frame *frame)
{
    struct frame_look look = flame_picture_look(picture, frame);
    const struct slice *forms = picture->label.forms;
    struct buffer *out = &picture->file->text;

    flame_label_set(&picture->label, look.name);
    buffer_printf(out, "%06x;%d", look.colour, look.kind);
    for (size_t i = 0; i < LABEL_FORMS; i++) {
        if (i && slice_equal(forms[i], forms[i - 1]))
            continue;
        buffer_append_byte(out, ';');
        escape_for_xml(out, forms[i]);
    }
    buffer_append_byte(out, '\n');
}

/* Returns each name's line, plus 1. The caller owns the result. */
static uint32_t *write_names(struct flame_picture *picture)
{
    const struct flame *flame = picture->flame;
    uint32_t *lines = memory_zeroed(name_table_count(flame->names), sizeof(*lines));
    uint32_t count = 0;

    buffer_append_string(&picture->file->text, "<metadata class='names'>");
    vector_for_each (frame, &flame->frames) {
        if (frame->depth && lines[frame->name])
            continue;
        write_name(picture, frame);
        lines[frame->name] = frame->depth ? ++count : 0;
        output_file_drain(picture->file);
    }
    buffer_append_string(&picture->file->text, "</metadata>\n");
    return lines;
}

static void write_frames(struct flame_picture *picture, const uint32_t *name_lines)
{
    const struct flame *flame = picture->flame;
    struct buffer *out = &picture->file->text;
    VECTOR(double) ends = { 0 }; /* by depth: where the next frame would start */

    buffer_append_string(out, "<metadata class='list'>");
    vector_push(&ends, 0);
    vector_for_each (frame, &flame->frames) {
        /* Callers start again where their function does, and leave no gaps. */
        uint64_t gap = frame->is_caller ? 0 : (uint64_t)MAX_OF(frame->start - ends.items[frame->depth], 0);
        const uint64_t numbers[] = { frame->depth,  frame->depth ? name_lines[frame->name] : 0,
                                     frame->weight, frame->own,
                                     gap,           frame->before };
        size_t count = flame->before_scale > 0 ? ARRAY_LEN(numbers) : gap ? 5 : frame->own ? 4 : 3;

        for (size_t i = 0; i < count; i++) {
            buffer_append_string(out, i ? " " : frame->is_caller ? "-" : "");
            buffer_append_number(out, numbers[i]);
        }
        if (flame->before_scale > 0)
            buffer_printf(out, " %06x", flame_picture_look(picture, frame).colour);
        buffer_append_byte(out, '\n');
        ends.items[frame->depth] = frame->start + frame->width;
        ends.len = frame->depth + 1;
        vector_push(&ends, frame->start);
        output_file_drain(picture->file);
    }
    buffer_append_string(out, "</metadata>\n");
    vector_deinit(&ends);
}

void flame_script_write(struct flame_picture *picture)
{
    const struct flame_style *style = picture->style;
    struct buffer *out = &picture->file->text;
    CLEANUP(memory_release) uint32_t *name_lines = write_names(picture);

    write_frames(picture, name_lines);
    buffer_printf(
        out,
        "<metadata class='settings'>{\"width\":%g,\"followsWindow\":%d,\"margin\":%d,\"top\":%g,"
        "\"bottom\":%g,\"rows\":%u,\"rowHeight\":%g,\"fontSize\":%g,\"isInverted\":%d,\"isTime\":%d,"
        "\"isFocused\":%d,\"callerRows\":%u,\"beforeScale\":%.17g}</metadata>\n<metadata class='unit'>",
        style->width, style->follows_window, FLAME_MARGIN, picture->top, picture->bottom, picture->rows,
        style->row_height, style->font_size, style->is_inverted, style->unit.kind == UNIT_NANOSECONDS,
        picture->flame->is_focused, picture->flame->caller_rows, picture->flame->before_scale);
    escape_for_xml(out, style->unit.name);
    buffer_append_string(out, "</metadata>\n<script><![CDATA[\n");
    buffer_append(out, (struct slice){ (const char *)script, sizeof(script) });
    buffer_append_string(out, "]]></script>\n");
}
