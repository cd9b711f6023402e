#include "formats/perf/perf_line.h"

#include "base/macros.h"
#include "formats/perf/perf_frame.h"
#include "formats/perf/perf_header_frame.h"
#include "profile/sample.h"
#include "symbols/symbol_tidy.h"

static bool is_field_byte(char c)
{
    return is_digit(c) || is_one_of(c, "/[]-");
}

/* A frame whose indentation was changed. A comm can be hex digits too, so it takes more than an address. */
static bool is_pasted_frame(struct slice line)
{
    struct slice text = line;
    size_t indent = slice_take_while(&text, is_blank).len;
    size_t digits = slice_take_while(&text, is_hex).len;

    if (!digits || digits > 16 || (text.len && !is_blank(text.data[0])))
        return false;
    if (!text.len)
        return line.len >= PERF_ADDRESS_SPAN || line.data[0] == '\t';

    struct slice rest = text;
    struct slice word = slice_take_word(&rest);
    if (slice_all(word, is_field_byte) && indent + digits < PERF_ADDRESS_SPAN)
        return false;
    if (symbol_has_offset(text) || slice_ends_with(text, " (inlined)"))
        return true;
    if (perf_frame_has_module(text) &&
        (indent || digits >= 6 || slice_find(text, " (/") || slice_find(text, " ([")))
        return true;
    return indent + digits >= PERF_ADDRESS_SPAN || line.data[0] == '\t' ||
           (slice_last(word) != ':' && (digits >= 6 || (indent && digits >= 3)));
}

static struct slice source_text(struct slice line)
{
    struct slice text = slice_trim(slice_head(line, perf_len_before_trailer(line)));

    slice_cut_suffix(&text, " (inlined)");
    return text;
}

static bool is_module_and_address(struct slice text)
{
    return slice_cut_suffix(&text, "]") && slice_take_last_while(&text, is_hex).len &&
           slice_cut_suffix(&text, "[") && text.len && slice_last(text) != ' ';
}

static bool is_source_line(struct slice line)
{
    struct slice text = source_text(line);
    const char *discriminator = slice_find(text, " (discriminator ");

    /* A path may hold spaces, but so may a pasted frame or a message. */
    if (discriminator)
        text = slice_between(text.data, discriminator);
    if (slice_find(text, text.data == line.data + 2 ? "  " : " "))
        return false;
    if (is_module_and_address(text))
        return true;
    return (slice_take_last_while(&text, is_digit).len || slice_cut_suffix(&text, "?")) &&
           slice_last(text) == ':';
}

struct slice perf_line_source(struct slice text)
{
    text = source_text(text);
    if (is_module_and_address(text) || slice_starts_with(text, "??:") || slice_first(text) == ':')
        return SLICE("");
    return text;
}

static bool is_trailer(struct slice line)
{
    struct slice rest = line;
    struct slice word = slice_take_word(&rest);

    if (slice_starts_with(word, "ABI:") || slice_is(word, "insn:") || slice_is(word, "ilen:") ||
        slice_is(word, "IPC:"))
        return true;
    if (line.data[0] == '\t')
        return false;
    /* A physical address is 16 wide with no space before it. */
    if (slice_end(word) == line.data + 16 && slice_all(word, is_hex) && (!rest.len || line.len < 32))
        return !rest.len || is_one_of(slice_last(rest), "KMGA");
    if (line.data[0] != ' ')
        return false;

    /* Registers of old versions, branch stacks, page sizes. */
    struct slice unit = word;
    return slice_find(word, ":0x") || slice_find(word, "/P/") || slice_find(word, "/M/") ||
           slice_find(word, "/-/") || slice_is(word, "N/A") ||
           (line.len < 12 && slice_take_while(&unit, is_digit).len && unit.len == 1 &&
            is_one_of(unit.data[0], "KMG"));
}

static bool is_evident_without_time(const struct perf_header *header, const struct perf_layout *layout)
{
    if (header->is_record)
        return true;
    if (!header->has_fields)
        return layout->is_bare_lines;
    if (!header->frame.len)
        return header->event.len && perf_header_is_padded(header) &&
               !(header->tid == ID_UNKNOWN && slice_all(header->comm, is_hex) &&
                 slice_last(header->rest) == ')');
    /* With no id, the address must be padded as perf pads it. Otherwise "at:" or "error:" before a pasted
     * frame would pass for an event. */
    return header->frame.data - header->rest.data > 1 || header->tid != ID_UNKNOWN;
}

/* So far to the right, an address is no comm and no id. */
static bool is_indented_frame(struct slice line)
{
    struct slice text = line;

    slice_take_while(&text, is_blank);
    return slice_take_while(&text, is_hex).len && line.len - text.len >= PERF_ADDRESS_SPAN && text.len > 1 &&
           text.data[0] == ' ' && !is_blank(text.data[1]) && !is_field_byte(text.data[1]) &&
           !is_blank(slice_skip(text, text.len > 2 ? 2 : 0).data[0]) && !slice_find(text, ": ");
}

static enum perf_line_kind classify(struct perf_line *line, const struct perf_layout *layout,
                                    struct perf_header_memo *memo)
{
    struct slice text = line->text;

    if (!text.len)
        return PERF_LINE_BLANK;
    if (perf_line_is_strict_frame(text))
        return PERF_LINE_FRAME;
    if (memo ? perf_header_memo_parse(memo, &line->header, text, layout->lacks_ids)
             : perf_header_parse_timed(&line->header, text, layout->lacks_ids))
        return PERF_LINE_HEADER;
    if (!layout->is_bare_lines && is_indented_frame(text) && slice_last(text) != ':')
        return PERF_LINE_FRAME;
    if (slice_first(text) == '|')
        return PERF_LINE_OTHER;
    if (is_source_line(text))
        return PERF_LINE_SOURCE;
    if (is_trailer(text))
        return PERF_LINE_TRAILER;
    if (text.data[0] != '#' && perf_header_parse_untimed(&line->header, text, layout->lacks_ids) &&
        is_evident_without_time(&line->header, layout))
        return PERF_LINE_HEADER;
    return is_pasted_frame(text) ? PERF_LINE_FRAME : PERF_LINE_OTHER;
}

/* cat joins the last line of a capture that lacks its final line end to the first header of the next.
 * Returns where that header starts, or NULL. */
static const char *find_joined_header(const struct perf_line *line, const struct perf_layout *layout)
{
    struct slice text = line->kind == PERF_LINE_HEADER ? line->header.rest : line->text;
    struct perf_header header;

    if (line->kind == PERF_LINE_HEADER ? !line->header.frame.len || line->header.frame.data < text.data + 20
                                       : line->kind != PERF_LINE_FRAME || slice_last(text) == ')')
        return NULL;

    const char *module = slice_find(text, " (/");
    if (!module && !(module = slice_find(text, " ([")))
        return NULL;
    text = slice_between(module, slice_end(text));
    slice_take_until(&text, ')');
    slice_cut_prefix(&text, ")");
    return perf_header_parse_timed(&header, text, layout->lacks_ids) ? text.data : NULL;
}

void perf_line_read_with_memo(struct perf_line *line, struct slice text, const struct perf_layout *layout,
                              struct perf_header_memo *memo)
{
    bool is_end = !text.len;

    line->text = slice_trim_end(slice_take_until(&text, '\n'));
    line->next = text.data;
    /* Files that were joined with cat keep their byte order marks. */
    slice_cut_prefix(&line->text, "\xef\xbb\xbf");
    line->kind = is_end ? PERF_LINE_END : classify(line, layout, memo);

    const char *joined = find_joined_header(line, layout);
    if (UNLIKELY(joined)) {
        line->text = slice_between(line->text.data, joined);
        line->next = joined;
        line->kind = classify(line, layout, memo);
    }
}

void perf_line_read(struct perf_line *line, struct slice text, const struct perf_layout *layout)
{
    perf_line_read_with_memo(line, text, layout, NULL);
}
