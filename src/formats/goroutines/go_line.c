#include "formats/goroutines/go_line.h"

static bool is_address(struct slice word)
{
    return slice_cut_prefix(&word, "0x") && slice_all(word, is_hex);
}

static bool parse_group_header(struct slice line, struct go_header *header)
{
    header->count = slice_take_while(&line, is_digit);
    if (!header->count.len || !slice_starts_with(line, " @ 0x"))
        return false;
    slice_cut_prefix(&line, " @");
    while (line.len) {
        if (!is_address(slice_take_word(&line)))
            return false;
    }
    return true;
}

bool go_parse_header(struct slice line, struct go_header *header)
{
    *header = (struct go_header){ 0 };
    if (!slice_cut_prefix(&line, "goroutine "))
        return parse_group_header(line, header);
    if (!slice_take_while(&line, is_digit).len || !slice_cut_suffix(&line, ":") ||
        (!slice_starts_with(line, " [") && !slice_starts_with(line, " gp=")))
        return false;
    slice_take_until(&line, '[');
    if (!slice_find_byte(line, ']'))
        return false;

    const char *labels = slice_find(line, " labels:{");
    struct slice details = labels ? slice_between(line.data, labels) : slice_take_until(&line, ']');
    header->state = slice_take_until(&details, ',');
    return header->state.len > 0;
}

const char *go_find_header(struct slice line)
{
    struct go_header header;
    const char *start = slice_find(line, " @ 0x");

    if (start) {
        struct slice prefix = slice_between(line.data, start);

        start = slice_take_last_while(&prefix, is_digit).data;
    } else if (slice_last(line) == ':') {
        const char *word;

        for (struct slice rest = line; (word = slice_find(rest, "goroutine "));
             rest = slice_from(word + 1, rest))
            start = word;
    }
    return start && go_parse_header(slice_from(start, line), &header) ? start : NULL;
}

static bool is_argument_byte(char c)
{
    return is_hex(c) || is_one_of(c, "x, {}?._");
}

bool go_cut_arguments(struct slice *call)
{
    struct slice name = *call;

    if (!slice_cut_suffix(&name, ")"))
        return false;

    struct slice arguments = slice_take_last_while(&name, is_argument_byte);
    if (!slice_cut_suffix(&name, "(") || !name.len ||
        (arguments.len && !is_one_of(arguments.data[0], "0{._")))
        return false;
    *call = name;
    return true;
}

static bool is_name_byte(char c)
{
    return !is_blank(c) && c != ':' && c != '|';
}

const char *go_find_frame(struct slice line)
{
    struct slice name = line, source;

    if (go_cut_arguments(&name)) {
        name = slice_take_last_while(&name, is_name_byte);
        return slice_find_byte(name, '.') || slice_is(name, "panic") ? name.data : NULL;
    }

    const char *start = slice_find(line, "#\t0x");
    if (!start)
        start = slice_find_last_byte(line, '#');
    return start && go_parse_group_frame(slice_from(start, line), &name, &source) ? start : NULL;
}

static bool is_source(struct slice text)
{
    return slice_take_last_while(&text, is_digit).len && slice_cut_suffix(&text, ":") && text.len;
}

struct slice go_parse_location(struct slice line)
{
    for (struct slice rest = line;; line = slice_trim_end(rest)) {
        struct slice word = slice_take_last_word(&rest);

        if (!slice_starts_with(word, "+0x") && !slice_starts_with(word, "fp=") &&
            !slice_starts_with(word, "sp=") && !slice_starts_with(word, "pc="))
            break;
    }
    return is_source(line) && !slice_find(line, ": ") ? line : SLICE("");
}

bool go_parse_group_frame(struct slice line, struct slice *name, struct slice *source)
{
    if (!slice_cut_prefix(&line, "#") || !is_blank(slice_first(line)) || !is_address(slice_take_word(&line)))
        return false;
    *name = *source = line = slice_trim_start(line);
    if (!line.len)
        return true;

    const char *offset = slice_find(line, "+0x");
    if (!offset)
        return false;
    *name = slice_between(line.data, offset);
    line = slice_from(offset, line);
    slice_take_word(&line);
    *source = slice_trim_start(line);
    /* Code that is not Go's can have a name and no file. */
    return slice_cut_prefix(source, ":0") || is_source(*source);
}

bool go_is_elision(struct slice line)
{
    return slice_starts_with(line, "...") && slice_ends_with(line, " frames elided...");
}

enum java_state go_state_class(struct slice state)
{
    if (slice_starts_with(state, "runn") || slice_starts_with(state, "syscall") ||
        slice_starts_with(state, "preempted"))
        return JAVA_RUNNABLE;
    if (slice_starts_with(state, "semacquire") || slice_find(state, "Mutex."))
        return JAVA_BLOCKED;
    if (slice_starts_with(state, "dead"))
        return JAVA_TERMINATED;
    return slice_starts_with(state, "sleep") ? JAVA_TIMED_WAITING : JAVA_WAITING;
}
