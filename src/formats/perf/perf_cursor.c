#include "formats/perf/perf_cursor.h"

#include "formats/perf/perf_frame.h"
#include "formats/perf/perf_survey.h"

static void read_line_at(struct perf_cursor *cursor, const char *start, struct perf_line *line)
{
    perf_line_read_with_memo(line, slice_between(start, slice_end(cursor->chunk->text)), cursor->layout,
                             &cursor->headers);
    cursor->is_starved |= line->kind == PERF_LINE_END && cursor->chunk->end == CHUNK_OPEN;
}

void perf_cursor_load(struct perf_cursor *cursor)
{
    read_line_at(cursor, cursor->at, &cursor->line);
    cursor->has_line = true;
}

static bool is_untimed_header(struct perf_cursor *cursor, bool in_chain)
{
    const struct perf_layout *layout = cursor->layout;
    struct perf_line *line = &cursor->line, next;
    struct perf_header *header = &line->header;

    if ((in_chain && layout->has_times) || !perf_header_parse_untimed(header, line->text, layout->lacks_ids))
        return false;

    bool has_ids = header->tid != ID_UNKNOWN;
    bool is_as_printed = *slice_end(line->text) == ' ' && !header->rest.len;
    if (!has_ids && (in_chain || (!is_as_printed && (layout->has_times || !layout->has_headers))))
        return false;
    if (!layout->has_frames && !layout->has_times && has_ids && line->text.data[0] != '#')
        return true;
    read_line_at(cursor, line->next, &next);
    if (next.kind == PERF_LINE_FRAME)
        return true;
    /* An empty call chain. */
    return next.kind == PERF_LINE_BLANK && !layout->has_times && layout->has_headers && !in_chain &&
           (is_as_printed || (has_ids && header->event.len && !header->rest.len));
}

/* A stray short line above a header looks the same as a comm's first line, unless the comm is padded or
 * is known to stand alone elsewhere. */
static bool is_start_of_comm(const struct perf_cursor *cursor, struct slice comm,
                             const struct perf_header *header)
{
    size_t len = comm.len;

    for (size_t i = 0; i < comm.len; i++)
        len -= comm.data[i] == '\r';
    if (slice_first(comm) == ' ' && len == PERF_COMM_MAX + 1)
        return true;
    if (!header->comm.len)
        return slice_trim(comm).len <= PERF_COMM_MAX && !line_is_prompt(cursor->line.text);
    return len <= PERF_COMM_MAX && !line_is_prompt(cursor->line.text) &&
           !perf_layout_knows_comm(cursor->layout, header->comm);
}

static bool join_comm_lines(struct perf_cursor *cursor)
{
    const char *start = cursor->line.text.data;
    struct perf_line last = cursor->line;
    uint64_t lines = 0;

    do {
        if (last.next - start > PERF_COMM_MAX + 2)
            return false;
        read_line_at(cursor, last.next, &last);
        lines++;
    } while (last.kind == PERF_LINE_BLANK || last.kind == PERF_LINE_OTHER);
    if (last.kind != PERF_LINE_HEADER || !last.header.has_fields)
        return false;

    struct slice comm = slice_between(start, last.text.data + last.header.comm_end);
    /* A comm that ends in a line end leaves the header to start with the space before the next field. */
    if (!is_start_of_comm(cursor, comm, &last.header) || (!last.header.comm.len && last.text.data[0] != ' '))
        return false;
    last.header.comm = slice_trim(comm);
    cursor->line = last;
    cursor->lines_in_comm = lines;
    return true;
}

bool perf_cursor_promote_to_header(struct perf_cursor *cursor, bool in_chain)
{
    if (is_untimed_header(cursor, in_chain)) {
        cursor->line.kind = PERF_LINE_HEADER;
        return true;
    }
    return !in_chain && join_comm_lines(cursor);
}
