#include "formats/backtrace/backtrace_line.h"

#include "formats/log/log_stretch.h"
#include "symbols/symbol_tidy.h"

static int32_t id_at(struct slice text)
{
    uint64_t id;

    return slice_to_number(slice_take_while(&text, is_digit), &id) && id <= INT32_MAX ? (int32_t)id
                                                                                      : ID_UNKNOWN;
}

static bool is_thread_number_byte(char c)
{
    return is_digit(c) || c == '.';
}

bool backtrace_parse_header(struct slice line, struct backtrace_header *header)
{
    *header = (struct backtrace_header){ .tid = ID_UNKNOWN };
    if (!slice_cut_suffix(&line, ":"))
        return false;
    if (slice_cut_prefix(&line, "TID ") || slice_cut_prefix(&line, SYSTEMD_HEADER)) {
        header->tid = id_at(line);
        return slice_all(line, is_digit);
    }
    if (!slice_cut_prefix(&line, "Thread ") || !slice_take_while(&line, is_thread_number_byte).len ||
        !slice_cut_prefix(&line, " (") || !slice_cut_suffix(&line, ")"))
        return false;

    struct slice target = slice_take_until(&line, '"');
    const char *quote = slice_find_last_byte(line, '"'), *lwp = slice_find(target, "LWP ");
    if (quote)
        header->name = slice_between(line.data, quote);
    if (lwp)
        header->tid = id_at(slice_from(lwp + strlen("LWP "), target));
    else if (slice_cut_prefix(&target, "process "))
        header->tid = id_at(target);
    return true;
}

const char *backtrace_find_header(struct slice line)
{
    static const char *const openings[] = { "Thread ", "TID ", SYSTEMD_HEADER };
    struct backtrace_header header;

    for (size_t i = 0; slice_last(line) == ':' && i < ARRAY_LEN(openings); i++) {
        const char *start = slice_find(line, openings[i]);

        if (start && backtrace_parse_header(slice_from(start, line), &header))
            return start;
    }
    return NULL;
}

bool backtrace_take_number(struct slice *line, uint64_t *number)
{
    struct slice rest = *line;

    if (!slice_cut_prefix(&rest, "#") || !slice_to_number(slice_take_while(&rest, is_digit), number) ||
        !slice_take_while(&rest, is_blank).len)
        return false;
    *line = rest;
    return true;
}

static bool take_address(struct slice *text)
{
    struct slice rest = *text;

    if (!slice_cut_prefix(&rest, "0x") || !slice_take_while(&rest, is_hex).len ||
        (rest.len && !is_blank(rest.data[0])))
        return false;
    *text = slice_trim_start(rest);
    return true;
}

/* A log has many a `#3 of 5`, so behind a prefix a frame must look like one. */
static bool is_evident_frame(struct slice text)
{
    struct frame_text frame;

    if (slice_starts_with(text, "0x") || slice_first(text) == '\033' ||
        slice_is(text, "<signal handler called>"))
        return true;
    backtrace_parse_frame(text, &frame);
    text = slice_from(slice_end(frame.function), text);
    return slice_starts_with(text, " (") &&
           (frame.source.len || slice_find_byte(text, '=') || slice_starts_with(text, " ()"));
}

const char *backtrace_find_frame(struct slice line)
{
    uint64_t number;

    for (struct slice rest = slice_head(line, LOG_PREFIX_LEN_MAX); slice_find_byte(rest, '#');) {
        const char *start = slice_end(slice_take_until(&rest, '#'));
        struct slice text = slice_from(start, line);

        if (backtrace_take_number(&text, &number) && is_evident_frame(text))
            return start;
    }
    return NULL;
}

/* FILE:LINE, from that or from FILE:LINE:COLUMN; else empty. */
static struct slice source_of(struct slice text)
{
    struct slice file = text;

    if (!slice_take_last_while(&file, is_digit).len || !slice_cut_suffix(&file, ":") || !file.len)
        return SLICE("");

    struct slice with_line = file;
    return slice_take_last_while(&file, is_digit).len && slice_last(file) == ':' ? with_line : text;
}

static const char *find_last(struct slice text, const char *needle)
{
    const char *last = NULL;

    for (const char *found; (found = slice_find(text, needle)); text = slice_from(found + 1, text))
        last = found;
    return last;
}

/* gdb ends a frame with `) at FILE:LINE` or `) from LIBRARY`. An argument's string can hold the same words.
 */
static bool parse_place(struct slice text, struct frame_text *frame)
{
    const char *file = find_last(text, ") at "), *library = find_last(text, ") from ");

    if (file && source_of(slice_from(file, text)).len)
        frame->source = slice_from(file + strlen(") at "), text);
    else if (library && !slice_find_byte(slice_from(library, text), '"'))
        frame->module = slice_from(library + strlen(") from "), text);
    else
        return false;
    return true;
}

enum backtrace_ending backtrace_parse_frame(struct slice text, struct frame_text *frame)
{
    bool has_address = take_address(&text), is_gdb = !has_address || slice_cut_prefix(&text, "in ");

    /* eu-stack -a says that it has looked up the address before the return address. */
    if (!is_gdb && slice_cut_prefix(&text, "- 1"))
        text = slice_trim_start(text);
    *frame = (struct frame_text){ .function = text };
    if (slice_first(text) == '<' && slice_last(text) == '>' && !slice_find(text, "::"))
        return BACKTRACE_WHOLE;
    frame->function = symbol_take_called(&text);
    if (is_gdb && text.len)
        return parse_place(text, frame) || slice_last(text) == ')' ? BACKTRACE_WHOLE : BACKTRACE_OPEN;
    if (is_gdb) {
        /* A sanitizer prints the file directly after the name. */
        struct slice name = frame->function;

        frame->source = source_of(slice_take_last_word(&name));
        if (frame->source.len)
            frame->function = slice_trim_end(name);
        return frame->source.len ? BACKTRACE_WHOLE : BACKTRACE_OPEN;
    }

    /* systemd-coredump prints `(MODULE + OFFSET)`, and eu-stack -m `- MODULE`. */
    if (slice_cut_prefix(&text, " (") && slice_cut_suffix(&text, ")")) {
        frame->module = slice_take_word(&text);
        return BACKTRACE_WHOLE;
    }
    text = frame->function;

    const char *dash = slice_starts_with(text, "- ") ? text.data : find_last(text, " - ");
    struct slice module = dash ? slice_trim_start(slice_from(dash + 2, text)) : SLICE("");
    if (module.len && (is_one_of(module.data[0], "/[") || !is_one_of(slice_last(module), ")>"))) {
        frame->module = module;
        frame->function = slice_between(text.data, dash);
    }
    return BACKTRACE_UNMARKED;
}

bool backtrace_parse_continuation(struct slice line, struct frame_text *frame)
{
    if (slice_cut_prefix(&line, "from ")) {
        frame->module = line;
        return true;
    }
    /* The variables of `bt full` have ` = `, and arguments only `=`. */
    if (slice_find(line, " = "))
        return false;
    if (parse_place(line, frame))
        return true;
    if (slice_cut_prefix(&line, "at ") || !slice_find_byte(line, ' '))
        frame->source = source_of(line);
    return frame->source.len > 0;
}

/* What follows ESC in a control sequence: `[`, parameters and a letter. */
static struct slice after_sequence(struct slice text)
{
    if (!slice_cut_prefix(&text, "["))
        return text;
    while (is_digit(slice_first(text)) || is_one_of(slice_first(text), ";:?"))
        text = slice_skip(text, 1);
    return slice_skip(text, text.len > 0);
}

struct slice backtrace_without_prompt(struct slice line)
{
    const char *end;

    for (;;) {
        if (slice_cut_prefix(&line, "\033"))
            line = after_sequence(line);
        else if (!slice_cut_prefix(&line, "(gdb) ") && !slice_cut_prefix(&line, "\r"))
            break;
    }
    if (slice_starts_with(line, "--") &&
        ((end = slice_find(line, "paging--")) || (end = slice_find(line, "quit---"))))
        line = slice_from(end + strlen(*end == 'p' ? "paging--" : "quit---"), line);
    return slice_trim_start(line);
}

struct slice backtrace_without_colours(struct slice text, struct buffer *scratch)
{
    if (!slice_find_byte(text, '\033'))
        return text;
    for (scratch->len = 0; text.len; text = after_sequence(text))
        buffer_append(scratch, slice_take_until(&text, '\033'));
    return buffer_slice(scratch);
}
