#include "profile/frame.h"

_Static_assert(sizeof(struct frame) == 56, "a frame is interned by its bytes, so it must have no padding");

static enum frame_kind take_marked_kind(struct slice *name)
{
    if (slice_cut_suffix(name, "_[w]"))
        return FRAME_WAKER;

    const char *mark = frame_take_mark(name);
    if (!*mark)
        return FRAME_PLAIN;
    return mark[2] == 'k' ? FRAME_KERNEL : mark[2] == 'j' ? FRAME_JIT : FRAME_INLINED;
}

static bool keeps_kind(const struct name_table *names, const struct frame *frame, unsigned fields)
{
    if (frame->kind == FRAME_ROOT || frame->kind == FRAME_POSSIBLE_ROOT)
        return fields & (frame->kind == FRAME_ROOT ? FRAME_FIELD_ROOT : FRAME_FIELD_POSSIBLE_ROOT);

    /* In folded text only the mark tells the kind, and a frame from there must equal this one. */
    struct slice name = name_table_get(names, frame->name);
    return fields & FRAME_FIELD_CODE_KIND && take_marked_kind(&name) == FRAME_PLAIN;
}

bool frame_keep(const struct name_table *names, struct frame *frame, unsigned fields)
{
    if (!(fields & FRAME_FIELD_FUNCTION) || !frame->function) {
        frame->function = NAME_NONE;
        frame->flags &= ~(unsigned)FRAME_CONTINUES_FUNCTION;
    }
    if (!(fields & FRAME_FIELD_MODULE))
        frame->module = NAME_NONE;
    if (!(fields & FRAME_FIELD_SHOWN_SOURCE))
        frame->flags &= ~(unsigned)FRAME_SHOWS_SOURCE;
    if (!(fields & FRAME_FIELD_INLINING))
        frame->flags &= ~(unsigned)FRAME_IS_INLINED;
    if (!(fields & FRAME_FIELD_SOURCE) && !(frame->flags & FRAME_SHOWS_SOURCE))
        frame->source = frame->file = frame->line = 0;
    if (!(fields & FRAME_FIELD_ADDRESS)) {
        frame->code = (struct code_address){ 0 };
        frame->binary = NAME_NONE;
        frame->flags &= FRAME_SHOWS_SOURCE | FRAME_CONTINUES_FUNCTION | FRAME_IS_INLINED;
    }
    if (frame->kind && !keeps_kind(names, frame, fields))
        frame->kind = FRAME_PLAIN;
    return frame->function || frame->module || frame->source || frame->code.frame_count || frame->kind;
}

uint32_t frame_intern(struct name_table *names, struct frame frame, unsigned fields)
{
    return frame_keep(names, &frame, fields)
               ? name_table_intern_record(names, ID_FRAME, &frame, sizeof(frame))
               : frame.name;
}

struct frame frame_get(const struct name_table *names, uint32_t id)
{
    struct frame frame = { .name = id };

    if (name_table_type(names, id) == ID_FRAME)
        name_table_get_record(names, id, &frame, sizeof(frame));
    return frame;
}

void frame_set_source(struct name_table *names, struct frame *frame, struct slice source)
{
    const char *remark = slice_find(source, " (discriminator ");
    struct slice file = remark ? slice_between(source.data, remark) : source;
    uint64_t line = 0;

    if (!slice_cut_suffix(&file, "?"))
        slice_to_number(slice_take_last_while(&file, is_digit), &line);
    slice_cut_suffix(&file, ":");
    frame->source = name_table_intern(names, source);
    frame->file = name_table_intern(names, file);
    frame->line = line <= UINT32_MAX ? (uint32_t)line : 0;
}

static size_t len_before_marks(struct slice name)
{
    while (*frame_take_mark(&name))
        continue;
    return name.len;
}

void frame_name_add_source(struct buffer *name, struct slice source)
{
    size_t start = len_before_marks(buffer_slice(name)), marks_len = name->len - start;

    buffer_reserve(name, source.len + 1);
    memmove(name->data + start + 1 + source.len, name->data + start, marks_len);
    name->data[start] = ':';
    memcpy(name->data + start + 1, source.data, source.len);
    name->len += source.len + 1;
}

bool frame_name_remove_source(struct buffer *name, struct slice source)
{
    size_t end = len_before_marks(buffer_slice(name));

    if (end <= source.len || name->data[end - source.len - 1] != ':' ||
        memcmp(name->data + end - source.len, source.data, source.len) != 0)
        return false;
    memmove(name->data + end - source.len - 1, name->data + end, name->len - end);
    name->len -= source.len + 1;
    return true;
}

void frame_name_clean(struct buffer *name)
{
    for (size_t i = 0; i < name->len; i++) {
        if (name->data[i] == ';' || name->data[i] == '\n')
            name->data[i] = name->data[i] == ';' ? ':' : ' ';
    }
}

void frame_show_source(struct name_table *names, struct frame *frame)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };

    if (!frame->source)
        return;
    buffer_append(&name, name_table_get(names, frame->name));
    frame_name_add_source(&name, name_table_get(names, frame->source));
    frame_name_clean(&name);
    frame->name = name_table_intern(names, buffer_slice(&name));
    frame->flags |= FRAME_SHOWS_SOURCE;
}

struct slice frame_name_without_source(const struct name_table *names, const struct frame *frame,
                                       struct buffer *scratch)
{
    if (!(frame->flags & FRAME_SHOWS_SOURCE))
        return name_table_get(names, frame->name);
    scratch->len = 0;
    buffer_append(scratch, name_table_get(names, frame->name));
    frame_name_remove_source(scratch, name_table_get(names, frame->source));
    return buffer_slice(scratch);
}

enum frame_kind frame_code_kind(const struct name_table *names, uint32_t id, struct slice *name)
{
    enum frame_kind own = frame_get(names, id).kind;

    *name = name_table_get(names, id);

    enum frame_kind marked = take_marked_kind(name);
    return marked || own >= FRAME_CODE_KIND_COUNT ? marked : own;
}
