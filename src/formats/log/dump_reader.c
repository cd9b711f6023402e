#include "formats/log/dump_reader.h"

void dump_reader_init(struct dump_reader *reader, const struct dump_syntax *syntax,
                      struct collector *collector)
{
    *reader = (struct dump_reader){ syntax, collector, .log.dialect = &syntax->log };
}

void dump_reader_deinit(struct dump_reader *reader)
{
    log_stretch_deinit(&reader->log);
    buffer_deinit(&reader->name);
    buffer_deinit(&reader->line);
    buffer_deinit(&reader->joined);
}

void *dump_reader_create(const struct dump_syntax *syntax, struct collector *collector)
{
    struct dump_reader *reader = memory_new(struct dump_reader);

    dump_reader_init(reader, syntax, collector);
    return reader;
}

void dump_reader_destroy(void *reader)
{
    dump_reader_deinit(reader);
    free(reader);
}

enum likelihood dump_reader_recognise(const struct dump_syntax *syntax, struct slice head)
{
    CLEANUP(log_decoder_deinit) struct log_decoder decoder = { 0 };
    size_t lines_left = 0; /* in which a body would belong to the last header */

    if (!syntax->may_hold_dump(head))
        return FORMAT_RULED_OUT;
    while (head.len) {
        struct slice lines = take_line(&head);

        lines_left -= lines_left > 0;
        if ((!lines_left && !log_decoder_holds_pieces(&decoder) && !syntax->may_hold_dump(lines)) ||
            !log_decode(&decoder, lines, &lines))
            continue;
        while (lines.len) {
            struct slice line = take_line(&lines);
            const char *body = syntax->log.find_body(line);

            if (syntax->log.find_header(line))
                lines_left = LOG_GAP_LINES;
            else if (body &&
                     (lines_left || (syntax->proves_format && syntax->proves_format(slice_from(body, line)))))
                return FORMAT_CERTAIN;
        }
    }
    return FORMAT_RULED_OUT;
}

struct error *dump_reader_survey(void *context, struct slice head, const struct read_options *options)
{
    ((struct dump_context *)context)->keeps_line_ends = log_keeps_line_ends(head);
    return NULL;
}

size_t dump_reader_find_boundary(const struct dump_syntax *syntax, struct slice lines)
{
    for (struct slice rest = lines; rest.len;) {
        size_t start = lines.len - rest.len;

        if (syntax->log.is_boundary(take_line(&rest)) && start)
            return start;
    }
    return 0;
}

static uint64_t line_number(const struct dump_reader *reader)
{
    uint64_t line = reader->cursor.lines_passed;

    return reader->log_lines ? reader->log_lines[line - 1] : line;
}

void dump_reader_warn(struct dump_reader *reader, const char *problem, struct slice line)
{
    outcome_warn(&reader->collector->outcome, line_number(reader), problem, line);
}

void dump_reader_lose_half_line(struct dump_reader *reader)
{
    outcome_lose(&reader->collector->outcome, line_number(reader), HALF_LINE_MESSAGE);
}

bool dump_reader_goes_on(struct dump_reader *reader, const struct sample *start, size_t depth)
{
    struct outcome *outcome = &reader->collector->outcome;

    if (depth > DEPTH_LIMIT)
        outcome_refuse(outcome, start->line, DEPTH_LIMIT_MESSAGE);
    if (line_cursor_sample(&reader->cursor).offset - start->offset > SAMPLE_LIMIT)
        outcome_refuse(outcome, start->line, SAMPLE_LIMIT_MESSAGE);
    return reader->cursor.rest.len && !outcome->refusal;
}

static enum verdict read_stack(struct dump_reader *reader, struct slice *line)
{
    struct sample start = line_cursor_sample(&reader->cursor);

    *line = dump_reader_take(reader);
    start.line = line_number(reader);
    reader->collector->frames.len = 0;
    return reader->syntax->read(reader, *line, start);
}

static void read_writers(struct dump_reader *reader, uint64_t offset)
{
    struct line_cursor in_log = reader->cursor;

    for (size_t i = 0; i < reader->log.writer_count; i++) {
        const struct log_writer *writer = &reader->log.writers.items[i];
        struct chunk chunk = log_writer_chunk(writer, offset);
        struct slice line;

        reader->cursor = line_cursor_start(&chunk);
        reader->log_lines = writer->lines.items;
        while (reader->cursor.rest.len && !reader->collector->outcome.refusal) {
            if (read_stack(reader, &line) == VERDICT_NO)
                reader->syntax->pass(reader, line);
        }
        offset += chunk.text.len;
    }
    reader->cursor = in_log;
    reader->log_lines = NULL;
}

/* Kubernetes marks a piece of a line with P, and the piece may be too short to show anything. */
static bool may_be_logged_dump(const struct dump_syntax *syntax, struct slice line)
{
    return syntax->may_hold_dump(line) || slice_find(line, " P ");
}

static bool read_record(void *self)
{
    struct dump_reader *reader = self;
    struct line_cursor before = reader->cursor, ahead = before;
    struct slice line;
    enum verdict verdict = read_stack(reader, &line);

    if (verdict != VERDICT_NO)
        return verdict == VERDICT_YES;
    if (!may_be_logged_dump(reader->syntax, line)) {
        reader->syntax->pass(reader, line);
        return true;
    }
    if (!log_stretch_read(&reader->log, &ahead))
        return false;
    if (!reader->log.writer_count)
        reader->syntax->pass(reader, line);
    reader->cursor = ahead;
    read_writers(reader, line_cursor_sample(&before).offset);
    return true;
}

size_t dump_reader_parse(void *self, const struct chunk *chunk)
{
    struct dump_reader *reader = self;

    reader->cursor = line_cursor_start(chunk);
    reader->log.decoder.keeps_line_ends = ((const struct dump_context *)chunk->context)->keeps_line_ends;
    return line_cursor_parse(&reader->cursor, &reader->collector->outcome, read_record, reader);
}
