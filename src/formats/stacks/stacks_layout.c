#include "formats/stacks/stacks_layout.h"

#include "formats/line_cursor.h"
#include "formats/stacks/stacks_line.h"
#include "symbols/symbol_tidy.h"

#define INDENT_MAX 1000

static bool is_text_byte(char c)
{
    return (unsigned char)c >= ' ' || c == '\t';
}

/* Finds the first whole record of any tracer. */
static bool find_record(struct stacks_layout *layout, struct slice head)
{
    struct slice last = SLICE(""), value, comm;
    size_t last_indent = 0, frame_indent = 0;
    bool is_in_map = false, has_frames = false, is_stackcount = false;
    int32_t id;

    layout->is_double_spaced = true;
    for (bool follows_blank = true; head.len;) {
        struct slice whole = take_line(&head), line = slice_trim_start(whole), rest = line;

        layout->is_double_spaced &= follows_blank || !line.len;
        follows_blank = !line.len;
        if (!line.len)
            continue;
        if (bpftrace_take_map(&rest).len) {
            is_in_map = !bpftrace_cut_value(&rest, &value);
            has_frames = false;
        } else if (is_in_map && has_frames && is_one_of(line.data[0], ",])") &&
                   bpftrace_cut_value(&rest, &value)) {
            layout->tracer = TRACER_BPFTRACE;
            layout->frame_indent = 0;
            return true;
        } else if (slice_all(line, is_digit) && last.len) {
            bool is_task = bcc_parse_task(last, &comm, &id) && last.data[0] == '-';

            layout->tracer = is_task || is_stackcount ? TRACER_BCC : TRACER_DTRACE;
            layout->frame_indent = is_task         ? last_indent
                                   : is_stackcount ? MAX_OF(whole.len - line.len, 2) - 2
                                                   : frame_indent;
            /* In a binary file, a line with a backtick is followed by a digit often enough. */
            if (layout->tracer == TRACER_BCC ||
                (dtrace_is_evident_frame(last) && slice_all(last, is_text_byte)))
                return true;
        } else if (dtrace_is_evident_frame(line)) {
            frame_indent = whole.len - line.len;
        } else if (frame_indent >= DTRACE_FRAME_INDENT &&
                   (last_indent == frame_indent || slice_all(last, is_digit)) &&
                   slice_all(slice_take_last_word(&rest), is_digit)) {
            /* The stack is followed by another key. */
            layout->tracer = TRACER_DTRACE;
            layout->frame_indent = frame_indent;
            return true;
        } else {
            has_frames = true;
            is_stackcount |= slice_starts_with(line, "Tracing ") && slice_find(line, " functions for \"");
        }
        has_frames |= dtrace_is_evident_frame(line);
        /* A frame that a helper has named, such as one of Java, has no module. */
        if (frame_indent < DTRACE_FRAME_INDENT || whole.len - line.len != frame_indent ||
            dtrace_is_evident_frame(line))
            last = line;
        last_indent = whole.len - line.len;
    }
    layout->tracer = is_in_map ? TRACER_BPFTRACE : TRACER_DTRACE;
    layout->frame_indent = frame_indent;
    return false;
}

static bool survey_own_lines(struct stacks_layout *layout, struct slice head)
{
    bool has_record = find_record(layout, head);

    layout->frame_indent = MIN_OF(layout->frame_indent, INDENT_MAX);
    if (layout->tracer == TRACER_BCC && slice_find(head, "Tracing off-CPU time (us)"))
        layout->measure = MEASURE_MICROSECONDS_OFF_CPU;
    else if (layout->tracer == TRACER_BCC && slice_find(head, "Sampling at "))
        layout->measure = MEASURE_SAMPLES;
    return has_record;
}

/* Where a tracer's own text starts behind a log's prefix, in the few lines that show it; else NULL. */
static const char *find_own_text(struct slice line)
{
    const char *start =
        slice_last(line) == '[' || slice_last(line) == ',' ? slice_find_last_byte(line, '@') : NULL;
    struct slice rest = start ? slice_from(start, line) : line, comm;
    int32_t id;

    if (start && bpftrace_take_map(&rest).len)
        return start;
    if (slice_last(line) == ')' && (start = slice_find(line, "    -    ")) &&
        bcc_parse_task(slice_from(start + 4, line), &comm, &id))
        return start;
    rest = line;

    struct slice word = slice_take_last_word(&rest);
    return slice_ends_with(rest, "    ") && symbol_has_offset(word) && dtrace_is_evident_frame(word)
               ? word.data
               : NULL;
}

static bool find_prefix(struct stacks_layout *layout, struct slice head)
{
    CLEANUP(log_decoder_deinit) struct log_decoder decoder = { .keeps_line_ends = layout->keeps_line_ends };

    while (head.len) {
        struct slice lines;

        if (!log_decode(&decoder, slice_take_until(&head, '\n'), &lines))
            continue;
        while (lines.len) {
            struct slice line = take_line(&lines);
            const char *start = find_own_text(line);

            if (start) {
                log_prefix_parse(&layout->prefix, slice_between(line.data, start));
                return true;
            }
        }
    }
    return false;
}

bool stacks_layout_survey(struct stacks_layout *layout, struct slice head)
{
    CLEANUP(unwrapped_log_deinit) struct unwrapped_log log = { 0 };
    struct stacks_layout logged = { .is_logged = true, .keeps_line_ends = log_keeps_line_ends(head) };

    if (survey_own_lines(layout, head))
        return true;
    if (!(slice_find(head, "]: ") && slice_find_byte(head, '@')) && !slice_find_byte(head, '`') &&
        !slice_find(head, "    -    "))
        return false;
    if (!find_prefix(&logged, head))
        return false;
    stacks_layout_unwrap(&logged, head, &log);
    if (!survey_own_lines(&logged, buffer_slice(&log.text)))
        return false;
    *layout = logged;
    return true;
}

void stacks_layout_unwrap(const struct stacks_layout *layout, struct slice log, struct unwrapped_log *out)
{
    CLEANUP(log_decoder_deinit) struct log_decoder decoder = { .keeps_line_ends = layout->keeps_line_ends };

    while (log.len) {
        struct slice lines, raw = slice_take_until(&log, '\n');
        struct log_prefix fields;

        out->line_count++;
        slice_cut_prefix(&raw, "\xef\xbb\xbf");
        if (!log_decode(&decoder, raw, &lines))
            continue;

        struct slice line = take_line(&lines);
        log_prefix_parse(&fields, line);
        if (log_prefix_compare(&layout->prefix, &fields) < LOG_OTHER_NUMBERS ||
            !log_prefix_cut(&layout->prefix, &fields, &line)) {
            if (!out->foreign_line && find_own_text(line))
                out->foreign_line = out->line_count;
            continue;
        }
        /* Only the first line of a message has the prefix. */
        for (;; line = take_line(&lines)) {
            buffer_append(&out->text, line);
            buffer_append_byte(&out->text, '\n');
            vector_push(&out->lines, out->line_count);
            if (!lines.len)
                break;
        }
    }
}

void unwrapped_log_deinit(struct unwrapped_log *log)
{
    buffer_deinit(&log->text);
    vector_deinit(&log->lines);
}
