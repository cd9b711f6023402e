#include "formats/jstack/jstack.h"

#include "formats/json/json_kind.h"
#include "formats/jstack/javacore.h"
#include "formats/jstack/jstack_json.h"
#include "formats/jstack/jstack_log.h"
#include "formats/jstack/jstack_text.h"
#include "formats/jstack/spring_dump.h"

struct dump_kind {
    struct dump_context log; /* first, where the reader of a javacore looks for it */
    bool is_javacore;
    bool is_json;
    bool lacks_states; /* the head has threads, and none with a state */
};

struct parser {
    struct jstack_text text;
    struct log_stretch log;
    struct javacore javacore;
    const char *json_limit;
};

/* Whether the line has a thread's state after any prefix, and is not folded text with those words in a name.
 */
static bool has_state(struct slice line)
{
    const char *label = slice_find(line, JSTACK_STATE_LABEL);
    struct slice rest =
        label ? slice_between(label + strlen(JSTACK_STATE_LABEL), slice_end(line)) : SLICE("");

    return label && java_state_parse(slice_take_while(&rest, is_word_byte)) != JAVA_UNKNOWN &&
           !(is_digit(slice_last(line)) && slice_find_byte(line, ';'));
}

static const struct format *find_variant(struct slice head)
{
    return json_kind_of(head) == JSON_SPRING_DUMP ? &spring_dump_format : NULL;
}

static enum likelihood recognise(struct slice head)
{
    struct jstack_header header = { 0 };
    struct slice whole = head;
    bool follows_header = false, follows_logged_header = false;

    if (find_variant(head) || jstack_json_recognise(head))
        return FORMAT_CERTAIN;
    while (head.len) {
        struct slice line = slice_trim_start(take_line(&head)), frame;

        if (slice_starts_with(line, "Full thread dump ") || slice_starts_with(line, JSTACK_STATE_LABEL) ||
            has_state(line) || (follows_header && jstack_parse_frame(line, header.is_plain, &frame)) ||
            (follows_logged_header && jstack_log_find_body(line)))
            return FORMAT_CERTAIN;
        if (!line.len || (follows_header && jstack_is_detail(line)))
            continue;
        follows_header = jstack_header_parse(&header, line);
        follows_logged_header |= !follows_header && jstack_log_find_header(line);
    }
    return javacore_recognise(whole) ? FORMAT_CERTAIN : FORMAT_UNPROVEN;
}

static bool shows_in_log(struct slice text)
{
    return slice_find(text, "Full thread dump ") || slice_find(text, JSTACK_STATE_LABEL);
}

static struct error *survey(void *context, struct slice head, const struct read_options *options)
{
    struct dump_kind *kind = context;

    kind->is_json = jstack_json_recognise(head);
    kind->is_javacore = !kind->is_json && javacore_recognise(head);
    kind->log.keeps_line_ends = log_keeps_line_ends(head);
    for (head = slice_whole_lines(head); head.len;) {
        struct slice line = slice_trim_start(take_line(&head));
        struct jstack_header header;
        enum java_state state = JAVA_UNKNOWN;
        const char *logged = jstack_log_find_header(line);

        if (jstack_header_parse(&header, logged ? slice_between(logged, slice_end(line)) : line)) {
            state = jstack_header_state(&header);
            kind->lacks_states = true;
        }
        if (state != JAVA_UNKNOWN || slice_find(line, JSTACK_STATE_LABEL)) {
            kind->lacks_states = false;
            break;
        }
    }
    return NULL;
}

/* A header that has no prefix ends any thread, and any stretch of a log. */
static size_t find_boundary(const void *context, struct slice lines)
{
    const struct dump_kind *kind = context;

    if (kind->is_javacore)
        return javacore_find_boundary(lines);
    if (kind->is_json)
        return jstack_json_find_boundary(lines);
    for (struct slice rest = lines; rest.len;) {
        size_t start = lines.len - rest.len;
        struct slice line = take_line(&rest);
        struct jstack_header header;

        if (start && jstack_header_parse(&header, line))
            return start;
    }
    return 0;
}

static void *parser_create(struct collector *collector)
{
    struct parser *parser = memory_new(struct parser);

    parser->text.thread.collector = collector;
    parser->text.scanner = scanner_fastest();
    parser->log.dialect = &jstack_log_dialect;
    javacore_init(&parser->javacore, &parser->text.thread);
    return parser;
}

static void parser_destroy(void *self)
{
    struct parser *parser = self;

    jstack_thread_deinit(&parser->text.thread);
    log_stretch_deinit(&parser->log);
    dump_reader_deinit(&parser->javacore.reader);
    free(parser);
}

static void read_writer(struct parser *parser, const struct log_writer *writer, uint64_t offset)
{
    struct jstack_text *text = &parser->text;
    struct chunk chunk = log_writer_chunk(writer, offset);
    struct line_cursor in_log = text->cursor;

    text->cursor = line_cursor_start(&chunk);
    text->log_lines = writer->lines.items;
    while (text->cursor.rest.len && !text->thread.collector->outcome.refusal) {
        struct line_cursor before = text->cursor;
        struct slice line = slice_trim_start(line_cursor_take(&text->cursor));

        if (jstack_text_read(text, line, &before) == VERDICT_NO)
            jstack_text_pass(text, line);
    }
    text->cursor = in_log;
    text->log_lines = NULL;
}

/* A log may say anything around a dump, and may have changed the dump's lines. */
static bool read_log(struct parser *parser, struct slice line, const struct line_cursor *before)
{
    struct line_cursor ahead = *before;
    struct log_stretch *log = &parser->log;
    struct slice frame;

    if (!jstack_log_may_start(line) || jstack_opens_name(line) || jstack_parse_frame(line, false, &frame) ||
        slice_starts_with(line, JSTACK_STATE_LABEL)) {
        jstack_text_pass(&parser->text, line);
        return true;
    }
    if (!log_stretch_read(log, &ahead))
        return false;
    if (!log->writer_count)
        jstack_text_pass(&parser->text, line);
    parser->text.cursor = ahead;

    /* Offsets only order the threads, and the writers' text is shorter than the log's. */
    uint64_t offset = line_cursor_sample(before).offset;
    for (size_t i = 0; i < log->writer_count; i++) {
        read_writer(parser, &log->writers.items[i], offset);
        offset += log->writers.items[i].text.len;
    }
    return true;
}

static bool read_record(void *self)
{
    struct parser *parser = self;
    struct jstack_text *text = &parser->text;

    /* jstack -l prints this after nearly every thread. */
    if (!text->is_json &&
        slice_cut_prefix(&text->cursor.rest, "   Locked ownable synchronizers:\n\t- None\n\n")) {
        text->cursor.lines_passed += 3;
        return true;
    }

    struct line_cursor before = text->cursor;
    struct slice line = slice_trim_start(line_cursor_take(&text->cursor));
    enum verdict verdict = jstack_text_read(text, line, &before);
    if (verdict != VERDICT_NO)
        return verdict == VERDICT_YES;
    if (!text->is_json)
        return !line.len || read_log(parser, line, &before);
    text->cursor = before;
    return jstack_json_read(&text->thread, &text->cursor, &parser->json_limit);
}

static size_t parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;
    const struct dump_kind *kind = chunk->context;
    struct jstack_text *text = &parser->text;

    if (kind->is_javacore)
        return dump_reader_parse(&parser->javacore.reader, chunk);
    text->cursor = line_cursor_start(chunk);
    text->is_json = kind->is_json;
    text->lacks_states = kind->lacks_states;
    parser->log.decoder.keeps_line_ends = kind->log.keeps_line_ends;
    parser->json_limit = chunk->text.data;
    return line_cursor_parse(&text->cursor, &text->thread.collector->outcome, read_record, parser);
}

const struct format jstack_format = {
    .name = "jstack",
    .title = "a Java thread dump",
    .event_label = "jstack",
    .empty_hint = "no thread's header was found",
    .unread_message = "no thread of the dump could be read",
    .field_hints = jstack_field_hints,
    .recognise = recognise,
    .find_variant = find_variant,
    .shows_in_log = shows_in_log,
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
