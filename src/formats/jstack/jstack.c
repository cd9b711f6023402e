#include "formats/jstack/jstack.h"

#include "formats/jstack/jstack_json.h"
#include "formats/jstack/jstack_line.h"

/* A name is not escaped, so it can run over lines. */
#define NAME_LINES_MAX 8

struct dump_kind {
    bool is_json;
    bool lacks_states; /* the head has threads, and none with a state */
};

struct parser {
    struct line_cursor cursor;
    const struct dump_kind *kind;
    const char *json_limit;
    struct jstack_thread thread;
};

static enum likelihood recognise(struct slice head)
{
    enum likelihood likelihood = FORMAT_UNPROVEN;
    struct jstack_header header = { 0 };
    bool follows_header = false;

    if (jstack_json_recognise(head))
        return FORMAT_CERTAIN;
    while (head.len) {
        struct slice line = slice_trim_start(take_line(&head)), frame;
        enum java_state state;

        if (slice_starts_with(line, "Full thread dump ") || jstack_parse_state(line, &state) ||
            (follows_header && jstack_parse_frame(line, header.is_plain, &frame)))
            return FORMAT_CERTAIN;
        follows_header = jstack_header_parse(&header, line);
        if (slice_find(line, "java.lang.Thread.State: "))
            likelihood = FORMAT_LIKELY;
    }
    return likelihood;
}

static struct error *survey(void *context, struct slice head, const struct read_options *options)
{
    struct dump_kind *kind = context;

    kind->is_json = jstack_json_recognise(head);
    for (head = slice_whole_lines(head); head.len;) {
        struct slice line = slice_trim_start(take_line(&head));
        struct jstack_header header;
        enum java_state state = JAVA_UNKNOWN;

        if (jstack_header_parse(&header, line)) {
            state = jstack_header_state(&header);
            kind->lacks_states = true;
        }
        if (state != JAVA_UNKNOWN || jstack_parse_state(line, &state)) {
            kind->lacks_states = false;
            break;
        }
    }
    return NULL;
}

/* A blank line or a header ends any thread. */
static size_t find_boundary(const void *context, struct slice lines)
{
    if (((const struct dump_kind *)context)->is_json)
        return jstack_json_find_boundary(lines);
    for (struct slice rest = lines; rest.len;) {
        size_t start = lines.len - rest.len;
        struct slice line = take_line(&rest);
        struct jstack_header header;

        if (!line.len)
            return lines.len - rest.len;
        if (start && jstack_header_parse(&header, line))
            return start;
    }
    return 0;
}

static void *parser_create(struct collector *collector)
{
    struct parser *parser = memory_new(struct parser);

    parser->thread.collector = collector;
    return parser;
}

static void parser_destroy(void *self)
{
    struct parser *parser = self;

    jstack_thread_deinit(&parser->thread);
    free(parser);
}

enum verdict {
    VERDICT_NO,
    VERDICT_YES,
    VERDICT_NEEDS_MORE, /* lines than the chunk holds */
};

/* Whether `line`, just taken, starts a header. If so, the cursor moves past the header's other lines. */
static enum verdict read_header(struct parser *parser, struct slice line, struct jstack_header *header)
{
    struct line_cursor ahead = parser->cursor;
    enum java_state state;

    if (jstack_header_parse(header, line))
        return VERDICT_YES;
    if (!jstack_opens_name(line) || parser->kind->is_json)
        return VERDICT_NO;
    for (int count = 1; count < NAME_LINES_MAX; count++) {
        if (!ahead.rest.len)
            return line_cursor_is_starved(&ahead) ? VERDICT_NEEDS_MORE : VERDICT_NO;

        struct slice next = line_cursor_take(&ahead);
        if (count == 1 && jstack_parse_state(slice_trim_start(next), &state))
            return jstack_header_assume(header, line) ? VERDICT_YES : VERDICT_NO;
        if (!next.len || jstack_header_parse(header, next))
            break;
        if (slice_find_byte(next, '"') &&
            jstack_header_parse(header, slice_between(line.data, slice_end(next)))) {
            parser->cursor = ahead;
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
    bool is_plain, has_ended, is_cut;
    size_t carrier_frames;
};

/* The frames of an exception in a log look like a thread's. */
static bool starts_exception(struct slice line)
{
    return slice_find(line, "Exception") || slice_find(line, "Error") || slice_find(line, "Throwable");
}

static void read_stray_line(struct parser *parser, struct slice line, struct body *body)
{
    struct outcome *outcome = &parser->thread.collector->outcome;

    if (line_cursor_is_unterminated(&parser->cursor) && !line_is_prompt(line)) {
        body->is_cut = true;
    } else if (starts_exception(line)) {
        outcome_warn(outcome, parser->cursor.lines_passed, "the thread above is taken to end here", line);
        body->has_ended = true;
    } else if (!slice_starts_with(line, "JNI global ref")) {
        outcome_warn(outcome, parser->cursor.lines_passed, NOT_UNDERSTOOD, line);
    }
}

/* Takes one line of the thread, or leaves the next header. False if the chunk holds too few lines. */
static bool read_body_line(struct parser *parser, struct body *body)
{
    struct jstack_thread *thread = &parser->thread;
    struct line_cursor before = parser->cursor;
    struct slice line = slice_trim_start(line_cursor_take(&parser->cursor)), frame;
    struct jstack_header header;

    if (jstack_parse_frame(line, body->is_plain, &frame) &&
        (frame.data != line.data || !jstack_opens_name(line))) {
        body->is_cut = line_cursor_is_unterminated(&parser->cursor) && slice_last(line) != ')';
        vector_push(&thread->frames, frame);
    } else if (!line.len) {
        body->has_ended = true;
        body->is_cut = line_cursor_is_unterminated(&parser->cursor) && before.rest.data[0] == '\t';
    } else if (jstack_parse_state(line, &thread->state)) {
        body->is_cut = line_cursor_is_unterminated(&parser->cursor) && thread->state == JAVA_UNKNOWN;
    } else if (slice_starts_with(line, "Carrying virtual thread")) {
        thread->state = JAVA_RUNNABLE;
    } else if (slice_starts_with(line, "Mounted virtual thread")) {
        thread->state = JAVA_RUNNABLE;
        body->carrier_frames = thread->frames.len;
    } else if (slice_is(line, "...")) {
        thread->is_truncated = true;
    } else if (jstack_is_detail(line)) {
        body->is_cut = line_cursor_is_unterminated(&parser->cursor) && line.data[0] == '-' &&
                       slice_last(line) != ')' && !slice_is(line, "- None");
    } else {
        enum verdict verdict = read_header(parser, line, &header);

        if (verdict == VERDICT_NO && !(parser->kind->is_json && line.data[0] == '{')) {
            read_stray_line(parser, line, body);
            return true;
        }
        parser->cursor = before;
        body->has_ended = true;
        return verdict != VERDICT_NEEDS_MORE;
    }
    return true;
}

static bool read_thread(struct parser *parser, const struct jstack_header *header, struct sample sample)
{
    struct jstack_thread *thread = &parser->thread;
    struct outcome *outcome = &thread->collector->outcome;
    struct line_cursor *cursor = &parser->cursor;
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
        if (!read_body_line(parser, &body))
            return false;
        if (thread->frames.len > DEPTH_LIMIT)
            outcome_refuse(outcome, sample.line, DEPTH_LIMIT_MESSAGE);
        if (cursor->chunk->offset + line_cursor_len_passed(cursor) - sample.offset > SAMPLE_LIMIT)
            outcome_refuse(outcome, sample.line, SAMPLE_LIMIT_MESSAGE);
    }
    if (!body.has_ended && line_cursor_is_starved(cursor))
        return false;
    if (body.is_cut) {
        outcome_lose(outcome, cursor->lines_passed, HALF_LINE_MESSAGE);
        return true;
    }
    if (body.carrier_frames)
        move_callers_last(thread, body.carrier_frames);
    if (thread->state == JAVA_UNKNOWN && thread->frames.len)
        thread->state = jstack_header_state(header);
    thread->is_stateless = thread->state == JAVA_UNKNOWN && (header->is_plain || parser->kind->lacks_states);
    jstack_thread_count(thread);
    return true;
}

/* A log may say anything around a dump. Only the signs of a thread that is being missed get a warning. */
static void read_log_line(struct parser *parser, struct slice line)
{
    struct outcome *outcome = &parser->thread.collector->outcome;

    if (slice_find_byte(line, 'S') && slice_find(line, "java.lang.Thread.State: "))
        outcome_warn(outcome, parser->cursor.lines_passed,
                     slice_starts_with(line, "java")
                         ? "a thread's state has no header above it"
                         : "a thread is missed; cut the log's prefix off each line",
                     line);
    else if (slice_first(line) == '#' && jstack_opens_name(line))
        outcome_warn(outcome, parser->cursor.lines_passed, "a thread's name does not end", line);
    else if (slice_starts_with(line, "\"threadDump\""))
        outcome_warn(outcome, parser->cursor.lines_passed, "a JSON dump is read only as an input of its own",
                     line);
    else if (line_cursor_is_unterminated(&parser->cursor) && jstack_opens_name(line))
        outcome_lose(outcome, parser->cursor.lines_passed, HALF_LINE_MESSAGE);
}

static bool read_record(void *self)
{
    struct parser *parser = self;
    struct line_cursor before = parser->cursor;
    struct slice line = slice_trim_start(line_cursor_take(&parser->cursor));
    struct jstack_header header;
    enum verdict verdict = read_header(parser, line, &header);

    if (verdict != VERDICT_NO)
        return verdict == VERDICT_YES && read_thread(parser, &header, line_cursor_sample(&before));
    if (!parser->kind->is_json) {
        read_log_line(parser, line);
        return true;
    }
    parser->cursor = before;
    return jstack_json_read(&parser->thread, &parser->cursor, &parser->json_limit);
}

static size_t parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;

    parser->cursor = line_cursor_start(chunk);
    parser->kind = chunk->context;
    parser->json_limit = chunk->text.data;
    return line_cursor_parse(&parser->cursor, &parser->thread.collector->outcome, read_record, parser);
}

const struct format jstack_format = {
    .name = "jstack",
    .title = "a Java thread dump",
    .event_label = "jstack",
    .empty_hint = "no thread's header was found",
    .field_hints = jstack_field_hints,
    .recognise = recognise,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .text =
        &(const struct text_reader){
            .context_size = sizeof(struct dump_kind),
            .survey = survey,
            .find_boundary = find_boundary,
            .parse = parse,
        },
};
