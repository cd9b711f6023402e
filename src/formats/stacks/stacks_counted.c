#include "formats/stacks/stacks_counted.h"

enum line_kind {
    LINE_BLANK,
    LINE_FRAME,
    LINE_NUMBER, /* a count, or a key of 64 bits */
    LINE_ROW,    /* keys, the last of which is a number and may be the count */
    LINE_KEYS,
    LINE_TASK,      /* bcc's comm and id */
    LINE_DELIMITER, /* between bcc's two stacks */
    LINE_UNSUMMABLE,
    LINE_CHATTER,
    LINE_UNPLACED, /* a key or a frame, in a paste that has lost the indentation */
    LINE_OTHER,
};

static bool is_negative(struct slice line)
{
    return slice_cut_prefix(&line, "-") && slice_all(line, is_digit);
}

static enum line_kind classify_bcc(const struct stacks_layout *layout, struct slice line, size_t indent)
{
    struct slice comm;
    int32_t id;

    if (bcc_parse_task(line, &comm, &id))
        return LINE_TASK;
    if (slice_is(line, "--") || slice_is(line, "-"))
        return LINE_DELIMITER;
    if (stacks_is_chatter(line) || log_is_record(line))
        return LINE_CHATTER;
    return indent >= layout->frame_indent ? LINE_FRAME : LINE_OTHER;
}

/* What stands before every line, as in a quotation. */
static size_t margin_of(const struct stacks_layout *layout)
{
    return MAX_OF(layout->frame_indent, DTRACE_FRAME_INDENT) - DTRACE_FRAME_INDENT;
}

static enum line_kind classify_dtrace(const struct stacks_layout *layout, struct slice line, size_t indent)
{
    struct slice rest = line, last = slice_take_last_word(&rest);

    if (slice_find(line, "- Distribution -") || (slice_ends_with(rest, "  ") && is_negative(last)))
        return LINE_UNSUMMABLE;
    /* A bar of such a distribution. */
    if (slice_find(line, " |") && !slice_find_byte(line, '`') && slice_all(last, is_digit))
        return LINE_CHATTER;
    if (!dtrace_is_evident_frame(line) && stacks_is_chatter(line))
        return LINE_CHATTER;
    if (slice_ends_with(rest, "  ") && slice_all(last, is_digit))
        return LINE_ROW;
    if (dtrace_is_evident_frame(line))
        return indent + DTRACE_FRAME_INDENT - 2 == layout->frame_indent &&
                       layout->frame_indent >= DTRACE_FRAME_INDENT
                   ? LINE_KEYS
                   : LINE_FRAME;
    if (!layout->frame_indent)
        return LINE_UNPLACED;
    if (indent >= layout->frame_indent)
        return LINE_FRAME;
    return indent > margin_of(layout) ? LINE_KEYS : LINE_OTHER;
}

/* `whole` has its indentation. */
static enum line_kind classify(const struct stacks_layout *layout, struct slice whole)
{
    struct slice line = slice_trim_start(whole);

    if (!line.len)
        return LINE_BLANK;
    if (slice_all(line, is_digit)) {
        bool is_narrow = layout->tracer == TRACER_DTRACE && layout->frame_indent >= DTRACE_FRAME_INDENT &&
                         whole.len == margin_of(layout) + DTRACE_KEY_WIDTH;

        return is_narrow ? LINE_KEYS : LINE_NUMBER;
    }
    if (is_negative(line))
        return LINE_UNSUMMABLE;
    return (layout->tracer == TRACER_BCC ? classify_bcc : classify_dtrace)(layout, line,
                                                                           whole.len - line.len);
}

/* A number is a count for certain if it follows a frame, or a blank line follows it. */
size_t stacks_counted_find_boundary(const struct stacks_layout *layout, struct slice lines)
{
    enum line_kind last = LINE_OTHER;

    for (struct slice rest = lines; rest.len;) {
        size_t start = lines.len - rest.len;
        enum line_kind kind = classify(layout, take_line(&rest));

        if (last == LINE_NUMBER && kind == LINE_BLANK)
            return start;
        if (last == LINE_FRAME && kind == LINE_NUMBER && rest.len)
            return lines.len - rest.len;
        last = kind;
    }
    return 0;
}

/* Whether the number that ends the line just taken is a key, as more of the record follows. */
static enum verdict number_is_key(const struct stacks_record *record, enum line_kind kind)
{
    struct line_cursor ahead = record->cursor;
    bool is_first = !record->frames.len && !record->has_keys;

    if (record->layout->tracer == TRACER_BCC || (kind == LINE_NUMBER && !is_first))
        return VERDICT_NO;
    /* An empty stack among the keys leaves one blank line. */
    for (int blanks_left = kind == LINE_ROW && is_first;; blanks_left--) {
        if (!ahead.rest.len)
            return line_cursor_is_starved(&ahead) ? VERDICT_NEEDS_MORE : VERDICT_NO;

        enum line_kind next = classify(record->layout, line_cursor_take(&ahead));
        if (next != LINE_BLANK || !blanks_left)
            return next == LINE_FRAME ||
                           (next == LINE_NUMBER && blanks_left == (kind == LINE_ROW && is_first))
                       ? VERDICT_YES
                       : VERDICT_NO;
    }
}

/* DTrace pads its keys to columns. */
static void add_keys(struct stacks_record *record, struct slice line)
{
    stacks_record_end_stack(record);
    while ((line = slice_trim(line)).len) {
        const char *gap = slice_find(line, "  ");
        struct slice key = gap ? slice_between(line.data, gap) : line;

        stacks_record_add_key(record, key);
        line = slice_skip(line, key.len);
    }
}

/* profile prints the process and offcputime the thread. With no heading, it could be either. */
static void read_task(struct stacks_record *record, struct slice line)
{
    struct slice comm;
    int32_t id;

    bcc_parse_task(line, &comm, &id);
    if (record->layout->measure != MEASURE_MICROSECONDS_OFF_CPU)
        record->sample.labels.pid = id;
    if (record->layout->measure != MEASURE_SAMPLES)
        record->sample.labels.tid = id;
    stacks_record_add_key(record, comm);
}

/* `dtrace: 12 aggregation drops on CPU 0` */
static void read_chatter(struct stacks_record *record, struct slice line)
{
    uint64_t count;

    if (slice_cut_prefix(&line, "dtrace: ") && slice_to_number(slice_take_word(&line), &count) &&
        slice_find(line, " drop"))
        outcome_add_lost_samples(&record->collector->outcome, count);
}

static void end_record(struct stacks_record *record, struct slice whole, enum line_kind kind)
{
    const struct stacks_layout *layout = record->layout;
    bool has_width =
        layout->tracer == TRACER_DTRACE && layout->frame_indent >= DTRACE_FRAME_INDENT && kind == LINE_NUMBER;
    struct slice keys = whole, digits = slice_take_last_word(&keys);

    if (has_width && line_cursor_is_unterminated(&record->cursor) &&
        whole.len < margin_of(layout) + DTRACE_COUNT_WIDTH) {
        stacks_record_lose(record);
    } else if (kind == LINE_ROW && !record->frames.len && !record->has_keys) {
        stacks_record_pass_row(record);
    } else {
        add_keys(record, keys);
        stacks_record_count(record, SLICE(""), digits, has_width);
    }
}

/* Takes in a line that does not end the record. */
static void read_line(struct stacks_record *record, struct slice whole, enum line_kind kind)
{
    struct slice line = slice_trim_start(whole);

    if (kind == LINE_FRAME) {
        stacks_record_add_frame(record, whole);
    } else if (kind == LINE_UNPLACED && record->frames.len > record->ended_len) {
        vector_push(&record->frames,
                    stacks_name_frame(record->collector, TRACER_DTRACE, line, &record->scratch));
    } else if (kind == LINE_TASK) {
        read_task(record, line);
    } else if (kind == LINE_BLANK || kind == LINE_DELIMITER) {
        if (kind == LINE_DELIMITER || !record->layout->is_double_spaced)
            stacks_record_end_stack(record);
    } else if (kind == LINE_OTHER) {
        if (record->frames.len && !line_cursor_is_unterminated(&record->cursor))
            stacks_record_warn(record, NOT_UNDERSTOOD, line);
    } else if (kind != LINE_CHATTER) {
        add_keys(record, line);
    }
}

bool stacks_counted_read(void *self)
{
    struct stacks_record *record = self;
    struct line_cursor *cursor = &record->cursor;

    if (slice_first(cursor->rest) == '\n') {
        line_cursor_take(cursor);
        return true;
    }
    stacks_record_start(record);
    for (stacks_record_take_known_frames(record); stacks_record_goes_on(record);
         stacks_record_take_known_frames(record)) {
        struct slice whole = line_cursor_take(cursor);
        enum line_kind kind = classify(record->layout, whole);

        if (kind == LINE_UNSUMMABLE) {
            stacks_record_warn(record, "a stack is left out, as its value is no count or sum",
                               slice_trim_start(whole));
            return true;
        }
        if (kind == LINE_NUMBER || kind == LINE_ROW) {
            enum verdict is_key = number_is_key(record, kind);

            if (is_key == VERDICT_NO)
                end_record(record, whole, kind);
            if (is_key != VERDICT_YES)
                return is_key == VERDICT_NO;
        }
        read_line(record, whole, kind);
        if (!record->frames.len && !record->has_keys) {
            read_chatter(record, slice_trim_start(whole));
            return true;
        }
    }
    if (line_cursor_is_starved(cursor))
        return false;
    if (!record->collector->outcome.refusal)
        stacks_record_lose(record);
    return true;
}
