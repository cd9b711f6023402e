#include "formats/log/log_stretch.h"

/* Where the dumps of several writers overlap without end, a stretch ends at a header beyond this size. */
#define STRETCH_LEN (16 * MIB)
#define WRITERS_MAX 256

void log_stretch_deinit(struct log_stretch *log)
{
    vector_for_each (writer, &log->writers) {
        buffer_deinit(&writer->text);
        vector_deinit(&writer->lines);
    }
    vector_deinit(&log->writers);
    log_decoder_deinit(&log->decoder);
    buffer_deinit(&log->exception);
}

static void keep(struct log_stretch *log, struct log_writer *writer, struct slice text,
                 const struct line_cursor *cursor)
{
    buffer_append(&writer->text, text);
    buffer_append_byte(&writer->text, '\n');
    vector_push(&writer->lines, cursor->lines_passed);
    writer->is_cut = line_cursor_is_unterminated(cursor);
    log->has_kept_line = true;
}

static struct log_writer *add_writer(struct log_stretch *log)
{
    /* Only a single message of many lines can reach this limit. The last writer is then reused, after a line
     * that ends its thread. */
    if (log->writer_count == 2 * (size_t)WRITERS_MAX) {
        struct log_writer *last = &log->writers.items[log->writer_count - 1];

        buffer_append_string(&last->text, log->dialect->closing_line);
        vector_push(&last->lines, last->last_used);
        return last;
    }
    if (log->writer_count == log->writers.len)
        vector_push(&log->writers, (struct log_writer){ 0 });

    struct log_writer *writer = &log->writers.items[log->writer_count++];
    writer->text.len = writer->lines.len = 0;
    writer->is_cut = writer->awaits_body = writer->is_steady = false;
    return writer;
}

/* How well a line of a thread's body with this prefix fits the writer. */
static enum log_likeness fit_of_body(const struct log_writer *writer, const struct log_prefix *prefix)
{
    enum log_likeness likeness = log_prefix_compare(prefix, &writer->prefix);

    /* A logger puts its own prefix only before the first line of a message. */
    if (prefix->len < writer->prefix.len)
        return writer->awaits_body ? MIN_OF(likeness, LOG_OTHER_NUMBERS) : LOG_UNLIKE;
    return likeness == LOG_OTHER_NAMES && writer->is_steady ? LOG_UNLIKE : likeness;
}

/* The writer that fits best, and of those the latest; or NULL. */
static struct log_writer *find_writer(struct log_stretch *log, const struct log_prefix *prefix,
                                      enum log_likeness *best_fit)
{
    struct log_writer *best = NULL;

    *best_fit = LOG_UNLIKE;
    for (size_t i = 0; i < log->writer_count; i++) {
        struct log_writer *writer = &log->writers.items[i];
        enum log_likeness fit = fit_of_body(writer, prefix);
        /* The lines of one message belong together, whoever else has had no prefix. */
        if (fit != LOG_UNLIKE && prefix->len < writer->prefix.len && writer->last_used == log->last_used)
            fit = LOG_SAME;
        if (fit > *best_fit || (best && fit == *best_fit && writer->last_used >= best->last_used)) {
            best = writer;
            *best_fit = fit;
        }
    }
    return best;
}

/* Whether frames with this prefix are those of the exception that was seen last. */
static bool claim_exception(struct log_stretch *log, const struct log_prefix *prefix, enum log_likeness least)
{
    struct log_prefix fields;

    log_prefix_parse(&fields, buffer_slice(&log->exception));
    if (!log->exception.len || log_prefix_compare(prefix, &fields) < least)
        return false;
    log->exception.len = 0;
    return true;
}

static void keep_dump_line(struct log_stretch *log, struct slice line, const char *start, bool is_header,
                           const struct line_cursor *cursor)
{
    struct log_prefix prefix;
    enum log_likeness fit;

    log_prefix_parse(&prefix, slice_between(line.data, start));

    struct log_writer *writer = find_writer(log, &prefix, &fit);
    if (!writer || (fit != LOG_SAME && (is_header || claim_exception(log, &prefix, fit))))
        writer = add_writer(log);
    else if (fit == LOG_SAME)
        writer->is_steady = true;
    writer->prefix = prefix;
    writer->awaits_body = is_header;
    writer->last_used = log->last_used = cursor->lines_passed;
    keep(log, writer, slice_from(start, line), cursor);
}

/* A line that is no header, state or frame has nothing to show where its prefix ends, so it is matched
 * against the prefixes of the known writers. */
static void keep_other_line(struct log_stretch *log, struct slice line, const struct line_cursor *cursor)
{
    bool is_exception = log->dialect->starts_exception && log->dialect->starts_exception(line);
    struct log_writer *best = NULL;
    struct slice best_text = line;
    struct log_prefix fields;
    size_t best_score = 0;

    log_prefix_parse(&fields, slice_head(line, LOG_PREFIX_LEN_MAX));
    for (size_t i = 0; i < log->writer_count; i++) {
        struct log_writer *writer = &log->writers.items[i];
        enum log_likeness fit = log_prefix_compare(&writer->prefix, &fields);
        size_t score = writer->prefix.len * (LOG_SAME + 1) + fit;
        struct slice text = line;

        if (fit == LOG_UNLIKE || (fit != LOG_SAME && (writer->is_steady || is_exception)) ||
            score < best_score || (best && score == best_score && writer->last_used < best->last_used) ||
            !log_prefix_cut(&writer->prefix, &fields, &text))
            continue;
        best = writer;
        best_text = text;
        best_score = score;
    }
    if (best) {
        /* The blanks after a prefix would become part of a thread's name that goes on in this line. */
        keep(log, best, slice_trim(best_text).len ? slice_trim_start(best_text) : best_text, cursor);
    } else if (is_exception) {
        log->exception.len = 0;
        buffer_append(&log->exception, slice_head(line, LOG_PREFIX_LEN_MAX));
    }
}

static void sort_line(struct log_stretch *log, struct slice line, const struct line_cursor *cursor)
{
    const char *start = log->dialect->find_header(line);

    if (!start && log->dialect->find_other_header)
        start = log->dialect->find_other_header(line, *cursor, &log->is_starved);
    if (start)
        keep_dump_line(log, line, start, true, cursor);
    else if ((start = log->dialect->find_body(line)))
        keep_dump_line(log, line, start, false, cursor);
    else if (log->writer_count)
        keep_other_line(log, line, cursor);
}

/* Whether no thread is open but, at most, that of the writer of this header. */
static bool may_end_before(const struct log_stretch *log, struct slice line, const struct line_cursor *cursor)
{
    const char *start = log->dialect->find_header(line);
    struct log_prefix prefix;

    if (!start)
        return false;
    log_prefix_parse(&prefix, slice_between(line.data, start));
    for (size_t i = 0; i < log->writer_count; i++) {
        const struct log_writer *writer = &log->writers.items[i];

        if (writer->last_used + LOG_GAP_LINES > cursor->lines_passed &&
            (prefix.len != writer->prefix.len || log_prefix_compare(&prefix, &writer->prefix) != LOG_SAME))
            return false;
    }
    return !log->exception.len;
}

/* The input ends within a prefix, a record or the pieces of a line, which may be the latest writer's. */
static void keep_cut_line(struct log_stretch *log, const struct line_cursor *cursor)
{
    for (size_t i = log->writer_count; i-- > 0;) {
        struct log_writer *writer = &log->writers.items[i];

        if (writer->last_used == log->last_used) {
            keep(log, writer, SLICE("?"), cursor);
            writer->is_cut = true;
            return;
        }
    }
}

bool log_stretch_read(struct log_stretch *log, struct line_cursor *cursor)
{
    const char *first = cursor->rest.data;

    log->writer_count = log->exception.len = log->decoder.pieces[0].len = log->decoder.pieces[1].len = 0;
    log->is_starved = false;
    while (cursor->rest.len) {
        struct line_cursor before = *cursor;
        struct slice raw = cursor->rest, line = line_cursor_take(cursor), lines;
        size_t len = (size_t)(before.rest.data - first);
        bool is_between_lines = len && !log_decoder_holds_pieces(&log->decoder);

        /* A chunk may start at such a line. */
        if (len && (len > SAMPLE_LIMIT || log->dialect->is_boundary(line))) {
            *cursor = before;
            return true;
        }
        log->has_kept_line = false;
        /* The blanks that end a piece are part of the line. */
        raw = slice_take_until(&raw, '\n');
        if (!log_decode(&log->decoder, slice_from(line.data, raw), &lines))
            continue;
        if (is_between_lines) {
            struct slice rest = lines, opening = take_line(&rest);

            if (len > STRETCH_LEN || log->writer_count >= WRITERS_MAX
                    ? log->dialect->find_header(opening) != NULL
                    : may_end_before(log, opening, cursor)) {
                *cursor = before;
                return true;
            }
        }
        do
            sort_line(log, take_line(&lines), cursor);
        while (lines.len);
        if (log->is_starved)
            return false;
        if (line_cursor_is_unterminated(cursor) && !log->has_kept_line && !line_is_prompt(line))
            keep_cut_line(log, cursor);
        if (!log_decoder_holds_pieces(&log->decoder) &&
            (!log->writer_count || cursor->lines_passed >= log->last_used + LOG_GAP_LINES))
            return true;
    }
    if (line_cursor_is_starved(cursor))
        return false;
    if (log_decoder_holds_pieces(&log->decoder) && line_cursor_is_unterminated(cursor))
        keep_cut_line(log, cursor);
    return true;
}
