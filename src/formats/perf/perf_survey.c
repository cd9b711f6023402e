#include "formats/perf/perf_survey.h"

#include "base/scan.h"
#include "formats/line_cursor.h"
#include "formats/perf/perf_frame.h"
#include "profile/sample.h"

/* The layout shows in the first samples, and ten thousand small files should not be read twice. */
#define SURVEYED_HEADERS 200

static void read_next(struct perf_line *line, struct slice text, const struct perf_layout *layout)
{
    perf_line_read(line, slice_between(line->next, slice_end(text)), layout);
}

static bool is_bare_line(struct slice line)
{
    struct slice rest = line;
    struct slice address = slice_first(line) == ' ' ? slice_take_word(&rest) : SLICE("");

    return line.len - rest.len == PERF_ADDRESS_SPAN && slice_all(address, is_hex);
}

/* As with -F ip. DTrace prints a stack's count in the same columns. */
static bool is_lone_address(const struct perf_line *line)
{
    return line->text.len == PERF_ADDRESS_SPAN && is_bare_line(line->text);
}

/* `COMM TID EVENT:` and nothing more. */
static bool is_short_header(struct slice line)
{
    struct perf_header header;

    return slice_last(line) == ':' && perf_header_parse_untimed(&header, line, true) && !header.rest.len &&
           header.tid != ID_UNKNOWN;
}

static bool proves_format(const struct perf_line *line)
{
    if (line->kind == PERF_LINE_HEADER)
        return line->header.time.len && line->header.tid != ID_UNKNOWN &&
               (line->header.event.len || line->header.is_record);
    return perf_line_is_strict_frame(line->text);
}

/* A time ends in a digit and a colon, before a blank or the line's end. */
static bool may_hold_time(struct slice line)
{
    while (slice_find_byte(line, ':')) {
        if (is_digit(slice_last(slice_take_until(&line, ':'))) && (!line.len || is_blank(line.data[0])))
            return true;
    }
    return false;
}

bool perf_is_proven(struct slice head)
{
    static const struct perf_layout unknown;

    for (struct slice rest = head; rest.len;) {
        struct perf_line line = { .next = rest.data };
        struct slice text = take_line(&rest);

        if (!perf_line_is_strict_frame(text) && !may_hold_time(text))
            continue;
        /* Where captures were joined, one line can hold two. */
        while (line.next < rest.data) {
            read_next(&line, head, &unknown);
            if (proves_format(&line))
                return true;
        }
    }
    return false;
}

static bool suggests_format(const struct perf_line *line)
{
    const struct perf_header *header = &line->header;

    if (line->kind == PERF_LINE_HEADER)
        return header->is_record || header->event.len || header->frame.len || header->tid != ID_UNKNOWN ||
               perf_header_is_padded(header);
    if (line->kind == PERF_LINE_FRAME)
        return perf_line_is_strict_frame(line->text) ||
               (is_bare_line(line->text) && !is_lone_address(line)) ||
               (slice_last(line->text) == ')' &&
                (slice_find(line->text, " (/") || slice_find(line->text, " (["))) ||
               (slice_starts_with(line->text, "      ") && !is_digit(slice_first(slice_trim(line->text))) &&
                slice_find(line->text, "+0x"));
    return slice_is(line->text, "# ========") || is_short_header(line->text);
}

/* A tab turned into spaces, before an address that is still 16 wide. */
static bool is_wide_frame(const struct perf_line *line)
{
    struct slice rest = line->text;
    size_t digits = slice_take_word(&rest).len;
    size_t indent = line->text.len - rest.len - 16;

    return line->kind == PERF_LINE_FRAME && digits >= 3 && (indent == 2 || indent == 4 || indent == 8);
}

enum likelihood perf_recognise(struct slice head)
{
    static const struct perf_layout unknown;
    struct perf_line line = { .next = head.data };

    enum likelihood likelihood = FORMAT_RULED_OUT;
    size_t addresses = 0, others = 0;

    do {
        read_next(&line, head, &unknown);
        if (proves_format(&line))
            return FORMAT_CERTAIN;
        if (suggests_format(&line) || is_wide_frame(&line))
            likelihood = FORMAT_LIKELY;
        addresses += is_lone_address(&line);
        others += line.kind == PERF_LINE_OTHER && slice_first(line.text) == ' ';
    } while (line.kind != PERF_LINE_END);
    return addresses > others ? FORMAT_LIKELY : likelihood;
}

/* Records can fill more than the head before the first sample comes. */
bool perf_is_settled(const void *context)
{
    return ((const struct perf_layout *)context)->has_start_time;
}

void perf_follow(void *context, struct slice lines)
{
    struct perf_layout *layout = context;
    struct perf_line line = { .next = lines.data };

    while (!layout->has_start_time && line.next < slice_end(lines)) {
        read_next(&line, lines, layout);
        if (line.kind == PERF_LINE_HEADER && !line.header.is_record) {
            perf_header_read_time(&line.header, &layout->start_time);
            layout->has_start_time = true;
        }
    }
}

bool perf_layout_knows_comm(const struct perf_layout *layout, struct slice comm)
{
    for (size_t i = 0; i < layout->comm_count; i++) {
        if (slice_is(comm, layout->comms[i]))
            return true;
    }
    return false;
}

static void note_header(struct perf_layout *layout, const struct perf_header *header, bool follows_noise)
{
    layout->has_headers = true;
    layout->has_times |= header->time.len > 0;
    layout->lacks_ids |= header->tid == ID_UNKNOWN && !header->is_record;
    layout->has_frames |= header->frame.len > 0;
    layout->has_modules |= perf_frame_has_module(header->frame);
    if (!follows_noise && header->comm.len && header->comm.len <= PERF_COMM_MAX &&
        layout->comm_count < PERF_KNOWN_COMMS && !perf_layout_knows_comm(layout, header->comm))
        memcpy(layout->comms[layout->comm_count++], header->comm.data, header->comm.len);
}

struct error *perf_survey(void *context, struct slice head, const struct read_options *options)
{
    static const struct perf_layout unknown;
    struct perf_layout *layout = context;
    struct perf_line line = { .kind = PERF_LINE_END, .next = head.data };
    size_t headers = 0;
    bool has_chains = false;

    head = slice_whole_lines(head);
    do {
        enum perf_line_kind before = line.kind;
        struct slice text_before = line.text;
        struct perf_header header;

        read_next(&line, head, &unknown);
        if (line.kind == PERF_LINE_HEADER) {
            if (line.header.has_fields && (line.header.time.len || !line.header.is_record))
                note_header(layout, &line.header, before == PERF_LINE_OTHER && text_before.data[0] != '#');
            headers += !line.header.is_record;
        } else if (line.kind == PERF_LINE_FRAME) {
            bool is_bare = is_bare_line(line.text);

            if (before == PERF_LINE_OTHER && !layout->has_times &&
                perf_header_parse_untimed(&header, text_before, false) &&
                (!is_bare || header.tid != ID_UNKNOWN)) {
                note_header(layout, &header, false);
                headers++;
            }
            has_chains |= !is_bare || (before == PERF_LINE_BLANK && layout->has_frames);
            layout->has_frames = true;
            layout->has_modules = layout->has_modules || perf_frame_has_module(line.text);
        }
    } while (line.kind != PERF_LINE_END && headers < SURVEYED_HEADERS);
    layout->is_bare_lines = layout->has_frames && !has_chains && !layout->has_headers;
    perf_follow(layout, head);
    layout->has_start_time |= layout->has_frames;
    return NULL;
}

/* The search may start at any line, and a boundary lies where the indented ones end. */
static const char *last_line_of_chain(struct slice lines)
{
    if (slice_first(lines) != '\t')
        return lines.data;

    struct slice chain = slice_head(lines, scanner_fastest()->indented_run(lines, '\t'));
    return chain.len < lines.len ? slice_end(slice_whole_lines(slice_head(chain, chain.len - 1)))
                                 : lines.data;
}

size_t perf_find_boundary(const void *context, struct slice lines)
{
    struct perf_line line = { .next = last_line_of_chain(lines) };
    /* The last line that was not blank, if it was a frame or a header, or the source line of one. */
    enum perf_line_kind anchor = PERF_LINE_OTHER;
    bool may_have_source = false;

    while (line.next < slice_end(lines)) {
        const char *start = line.next;

        read_next(&line, lines, context);
        if (line.kind == PERF_LINE_HEADER && anchor != PERF_LINE_OTHER && start[-1] == '\n')
            return (size_t)(start - lines.data);
        if ((line.kind == PERF_LINE_BLANK || line.kind == PERF_LINE_TRAILER) && anchor == PERF_LINE_FRAME)
            return (size_t)(line.next - lines.data);

        if (line.kind == PERF_LINE_FRAME || line.kind == PERF_LINE_HEADER)
            anchor = line.kind;
        else if (line.kind == PERF_LINE_OTHER || (line.kind == PERF_LINE_SOURCE && !may_have_source))
            anchor = PERF_LINE_OTHER;
        may_have_source =
            line.kind == PERF_LINE_FRAME || (line.kind == PERF_LINE_HEADER && line.header.frame.len);
    }
    return 0;
}
