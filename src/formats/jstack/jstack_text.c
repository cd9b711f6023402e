#include "formats/jstack/jstack_text.h"

#include "formats/jstack/jstack_log.h"

/* A name is not escaped, so it can run over lines. */
#define NAME_LINES_MAX 8

/* The number that messages give to a line of the cursor's. */
static uint64_t line_number(const struct jstack_text *text, uint64_t line)
{
    return text->log_lines ? text->log_lines[line - 1] : line;
}

static void warn(struct jstack_text *text, const char *problem, struct slice line)
{
    outcome_warn(&text->thread.collector->outcome, line_number(text, text->cursor.lines_passed), problem,
                 line);
}

static void lose_half_line(struct jstack_text *text)
{
    outcome_lose(&text->thread.collector->outcome, line_number(text, text->cursor.lines_passed),
                 HALF_LINE_MESSAGE);
}

/* Whether `line`, just taken, starts a header. If so, the cursor moves past the header's other lines. */
static enum verdict read_header(struct jstack_text *text, struct slice line, struct jstack_header *header)
{
    struct line_cursor ahead = text->cursor;
    enum java_state state;
    bool has_quote = false; /* in a later line, which is then the better header */

    if (jstack_header_parse(header, line))
        return VERDICT_YES;
    if (!jstack_opens_name(line) || text->is_json)
        return VERDICT_NO;
    for (int count = 1; count < NAME_LINES_MAX; count++) {
        if (!ahead.rest.len)
            return line_cursor_is_starved(&ahead) ? VERDICT_NEEDS_MORE : VERDICT_NO;

        struct slice next = line_cursor_take(&ahead);
        if (count <= JSTACK_LINES_TO_STATE && !has_quote &&
            jstack_parse_state(slice_trim_start(next), &state))
            return jstack_header_assume(header, line) ? VERDICT_YES : VERDICT_NO;
        if (!next.len || jstack_header_parse(header, next))
            break;
        has_quote |= slice_find_byte(next, '"') != NULL;
        if (slice_find_byte(next, '"') &&
            jstack_header_parse(header, slice_between(line.data, slice_end(next)))) {
            text->cursor = ahead;
            return VERDICT_YES;
        }
    }
    return VERDICT_NO;
}

static void reverse(struct slice *frames, size_t len)
{
    for (size_t i = 0; i < len / 2; i++) {
        struct slice swapped = frames[i];

        frames[i] = frames[len - 1 - i];
        frames[len - 1 - i] = swapped;
    }
}

/* From JDK 23 on, the frames of a mounted virtual thread follow those of its carrier, which are their
 * callers. */
static void move_callers_last(struct jstack_thread *thread, size_t callers)
{
    reverse(thread->frames.items, callers);
    reverse(thread->frames.items + callers, thread->frames.len - callers);
    reverse(thread->frames.items, thread->frames.len);
}

struct body {
    bool is_plain, has_ended, is_cut, has_state_line;
    bool is_in_gap; /* after a blank line, and more of the thread is known to follow */
    bool sleeps;    /* an Android trace gives the kernel's state as S */
    size_t carrier_frames;
};

static ALWAYS_INLINE bool parse_frame(const struct body *body, struct slice line, struct slice *frame)
{
    return jstack_parse_frame(line, body->is_plain, frame) &&
           (frame->data != line.data || !jstack_opens_name(line));
}

static bool starts_section(struct slice line)
{
    return slice_starts_with(line, JSTACK_THREADS_END) || slice_starts_with(line, "Full thread dump ") ||
           slice_starts_with(line, "Found one Java-level deadlock") ||
           slice_starts_with(line, JSTACK_DEADLOCK_STACKS) || slice_starts_with(line, "----- ");
}

/* After a blank line: whether frames below this line would be those of something else, such as a thread
 * whose kind of header is not known. */
static bool may_head_frames(struct slice line)
{
    struct jstack_header words = { .fields = line };

    return slice_find_byte(line, '"') || slice_last(line) == ':' || line.data[0] == '{' ||
           slice_find(line, "Thread") || slice_find(line, "Exception") || slice_find(line, "Error") ||
           slice_find(line, "Throwable") || starts_section(line) ||
           jstack_header_state(&words) != JAVA_UNKNOWN || jstack_log_find_body(line);
}

/* Nothing calls Thread.run but the run method of a subclass. */
static bool can_follow(const struct jstack_thread *thread, struct slice frame)
{
    return !thread->frames.len || !slice_find(*vector_last(&thread->frames), "java.lang.Thread.run(") ||
           slice_find(frame, ".run(");
}

/* At a blank line: whether more of the thread follows. */
static enum verdict thread_goes_on(const struct jstack_text *text, const struct body *body)
{
    struct line_cursor ahead = text->cursor;

    for (int count = 0; count < JSTACK_GAP_LINES; count++) {
        if (!ahead.rest.len)
            return line_cursor_is_starved(&ahead) ? VERDICT_NEEDS_MORE : VERDICT_NO;
        if (LIKELY(ahead.rest.data[0] == '"' || slice_starts_with(ahead.rest, "   Locked ownable")))
            return VERDICT_NO;

        struct slice line = slice_trim_start(line_cursor_take(&ahead)), frame;
        if (!line.len)
            continue;
        if (slice_starts_with(line, "Locked "))
            return VERDICT_NO;
        if (parse_frame(body, line, &frame))
            return can_follow(&text->thread, frame) ? VERDICT_YES : VERDICT_NO;
        if (slice_starts_with(line, JSTACK_STATE_LABEL))
            return body->has_state_line || text->thread.frames.len ? VERDICT_NO : VERDICT_YES;
        if (!jstack_is_detail(line) && may_head_frames(line))
            return VERDICT_NO;
    }
    return VERDICT_NO;
}

static void read_stray_line(struct jstack_text *text, struct slice line, struct body *body)
{
    if (line_cursor_is_unterminated(&text->cursor) && !line_is_prompt(line)) {
        body->is_cut = true;
    } else if (jstack_starts_exception(line)) {
        warn(text, "the thread above is taken to end here", line);
        body->has_ended = true;
    } else if (!text->log_lines || body->is_in_gap || jstack_log_find_body(line)) {
        /* In a log, other messages among the frames are to be expected. */
        warn(text, NOT_UNDERSTOOD, line);
    }
}

/* Whether a line that is no part of a thread starts what comes after it. */
static enum verdict ends_thread(struct jstack_text *text, struct slice line)
{
    struct jstack_header header;
    enum verdict verdict = read_header(text, line, &header);

    if (verdict == VERDICT_NO &&
        ((text->is_json && line.data[0] == '{') || starts_section(line) ||
         slice_starts_with(line, JSTACK_STATE_LABEL) || jstack_log_find_header(line)))
        return VERDICT_YES;
    return verdict;
}

/* Takes one line of the thread, or leaves the first that is not. False if the chunk holds too few lines. */
static bool read_body_line(struct jstack_text *text, struct body *body)
{
    struct jstack_thread *thread = &text->thread;
    struct line_cursor before = text->cursor;
    struct slice line = slice_trim_start(line_cursor_take(&text->cursor)), frame;

    if (parse_frame(body, line, &frame)) {
        body->is_cut = line_cursor_is_unterminated(&text->cursor) && slice_last(line) != ')';
        body->is_in_gap = false;
        vector_push(&thread->frames, frame);
    } else if (!line.len) {
        enum verdict verdict = body->is_in_gap ? VERDICT_YES : thread_goes_on(text, body);

        body->is_in_gap = verdict == VERDICT_YES;
        body->has_ended = !body->is_in_gap;
        body->is_cut = line_cursor_is_unterminated(&text->cursor) && before.rest.data[0] == '\t';
        return verdict != VERDICT_NEEDS_MORE;
    } else if (!body->has_state_line && !thread->frames.len && jstack_parse_state(line, &thread->state)) {
        body->is_cut = line_cursor_is_unterminated(&text->cursor) && thread->state == JAVA_UNKNOWN;
        body->has_state_line = true;
        body->is_in_gap = false;
    } else if (slice_starts_with(line, "Carrying virtual thread")) {
        thread->state = JAVA_RUNNABLE;
    } else if (slice_starts_with(line, "Mounted virtual thread")) {
        thread->state = JAVA_RUNNABLE;
        body->carrier_frames = thread->frames.len;
    } else if (slice_is(line, "...")) {
        thread->is_truncated = true;
    } else if (jstack_is_detail(line)) {
        body->is_cut = line_cursor_is_unterminated(&text->cursor) && line.data[0] == '-' &&
                       slice_last(line) != ')' && !slice_is(line, "- None");
        body->sleeps |= slice_starts_with(line, "| state=S");
    } else {
        enum verdict verdict = ends_thread(text, line);

        if (verdict == VERDICT_NO) {
            read_stray_line(text, line, body);
            return true;
        }
        text->cursor = before;
        body->has_ended = true;
        return verdict != VERDICT_NEEDS_MORE;
    }
    return true;
}

static bool is_lock(struct slice line)
{
    struct slice frame;

    return slice_starts_with(line, "\t- locked ") || slice_starts_with(line, "\t- waiting ") ||
           (slice_starts_with(line, "\t- ") && !jstack_parse_frame(slice_skip(line, 1), false, &frame));
}

/* Takes the frames and locks that come next, if they are as HotSpot prints them. That is most of any dump,
 * and read_body_line() would do the same. False if there are none. */
static bool read_usual_lines(struct jstack_text *text, struct body *body)
{
    struct line_cursor *cursor = &text->cursor;
    struct jstack_thread *thread = &text->thread;
    struct slice rest = cursor->rest;

    if (!slice_starts_with(rest, "\tat ") || body->is_in_gap)
        return false;

    /* The input's last line may be cut. */
    struct slice lines = slice_head(rest, MIN_OF(rest.len - 1, JSTACK_RUN_LEN_MAX));
    lines.len = text->scanner->indented_run(lines, '\t');

    size_t count = text->scanner->line_ends(lines, text->line_ends), start = 0, taken = 0;
    vector_reserve(&thread->frames, thread->frames.len + count);
    for (; taken < count; start = text->line_ends[taken++] + 1) {
        struct slice line =
            slice_trim_end((struct slice){ rest.data + start, text->line_ends[taken] - start });

        if (slice_cut_prefix(&line, "\tat "))
            thread->frames.items[thread->frames.len++] = line;
        else if (!is_lock(line))
            break;
        body->is_cut = false;
    }
    cursor->rest = slice_skip(rest, start);
    cursor->lines_passed += taken;
    return taken;
}

static bool read_thread(struct jstack_text *text, const struct jstack_header *header, struct sample sample)
{
    struct jstack_thread *thread = &text->thread;
    struct outcome *outcome = &thread->collector->outcome;
    struct line_cursor *cursor = &text->cursor;
    struct body body = { .is_plain = header->is_plain };
    const struct read_options *options = thread->collector->options;

    if (options->filter.tids.len || collector_keeps_labels(thread->collector) ||
        options->weight == WEIGHT_TIME)
        sample.labels.tid = jstack_header_tid(header);
    if (options->weight == WEIGHT_TIME)
        jstack_header_read_cpu_time(header, &sample);
    jstack_thread_start(thread, sample, header->name);
    body.is_cut = line_cursor_is_unterminated(cursor) && !header->is_plain &&
                  slice_last(header->fields) != ']' && jstack_header_state(header) == JAVA_UNKNOWN;
    while (!body.has_ended && cursor->rest.len && !outcome->refusal) {
        if (!read_usual_lines(text, &body) && !read_body_line(text, &body))
            return false;
        if (thread->frames.len > DEPTH_LIMIT)
            outcome_refuse(outcome, sample.line, DEPTH_LIMIT_MESSAGE);
        if (cursor->chunk->offset + line_cursor_len_passed(cursor) - sample.offset > SAMPLE_LIMIT)
            outcome_refuse(outcome, sample.line, SAMPLE_LIMIT_MESSAGE);
    }
    if (!body.has_ended && line_cursor_is_starved(cursor))
        return false;
    if (body.is_cut) {
        lose_half_line(text);
        return true;
    }
    if (body.carrier_frames)
        move_callers_last(thread, body.carrier_frames);
    if (thread->state == JAVA_UNKNOWN && thread->frames.len)
        thread->state = jstack_header_state(header);
    if (body.sleeps && slice_ends_with(header->fields, " Native"))
        thread->state = JAVA_WAITING;
    thread->lists_virtual_threads = header->is_plain;
    thread->is_stateless = thread->state == JAVA_UNKNOWN && (header->is_plain || text->lacks_states);
    jstack_thread_count(thread);
    return true;
}

/* The stacks of a deadlock's summary, each below a line `"name":`. */
static enum verdict pass_deadlock(struct line_cursor *cursor)
{
    for (size_t start = line_cursor_len_passed(cursor); cursor->rest.len;) {
        struct line_cursor before = *cursor;
        struct slice line = slice_trim_start(line_cursor_take(cursor));
        struct jstack_header header;

        if (jstack_header_parse(&header, line) || slice_starts_with(line, "Found ") || starts_section(line) ||
            jstack_starts_exception(line) || jstack_log_find_header(line) ||
            slice_starts_with(line, JSTACK_STATE_LABEL) ||
            line_cursor_len_passed(cursor) - start > SAMPLE_LIMIT) {
            *cursor = before;
            return VERDICT_YES;
        }
    }
    return line_cursor_is_starved(cursor) ? VERDICT_NEEDS_MORE : VERDICT_YES;
}

enum verdict jstack_text_read(struct jstack_text *text, struct slice line, const struct line_cursor *before)
{
    struct jstack_header header;
    enum verdict verdict = read_header(text, line, &header);

    if (verdict == VERDICT_NO && slice_starts_with(line, JSTACK_DEADLOCK_STACKS))
        return pass_deadlock(&text->cursor);
    if (verdict != VERDICT_YES)
        return verdict;

    struct sample sample = line_cursor_sample(before);
    sample.line = line_number(text, sample.line);
    return read_thread(text, &header, sample) ? VERDICT_YES : VERDICT_NEEDS_MORE;
}

static bool is_frame(struct slice line)
{
    struct slice call;

    if (jstack_parse_frame(line, false, &call))
        return jstack_is_evident_call(call);
    return slice_last(line) == ')' &&
           (jstack_log_find_body(line) || (jstack_is_evident_call(line) && jstack_ends_in_location(line)));
}

void jstack_text_pass(struct jstack_text *text, struct slice line)
{
    if (slice_find_byte(line, 'S') && slice_find(line, JSTACK_STATE_LABEL))
        warn(text, "a thread's state has no header above it", line);
    else if (is_frame(line))
        warn(text, "a frame belongs to no thread", line);
    else if (slice_first(line) == '#' && jstack_opens_name(line))
        warn(text, "a thread's name does not end", line);
    else if (slice_starts_with(line, "\"threadDump\""))
        warn(text, "a JSON dump is read only as an input of its own", line);
    else if (line_cursor_is_unterminated(&text->cursor) && jstack_opens_name(line))
        lose_half_line(text);
}
