#include "formats/jstack/jstack_line.h"

#include <stdlib.h>

#include "base/decimal.h"

/* Takes the `#12 ` of Thread.dump_to_file off the line. */
static bool cut_plain_number(struct slice *line)
{
    struct slice rest = *line;

    if (!slice_cut_prefix(&rest, "#") || !slice_take_while(&rest, is_digit).len ||
        !slice_cut_prefix(&rest, " ") || slice_first(rest) != '"')
        return false;
    *line = rest;
    return true;
}

bool jstack_opens_name(struct slice line)
{
    line = slice_trim_start(line);
    return slice_first(line) == '"' || cut_plain_number(&line);
}

bool jstack_header_assume(struct jstack_header *header, struct slice line)
{
    line = slice_trim_start(line);
    header->is_plain = cut_plain_number(&line);
    if (!slice_cut_prefix(&line, "\""))
        return false;

    /* ThreadInfo goes on to name the owner of the lock that the thread waits for. */
    const char *quote = slice_find_last_byte(line, '"');
    const char *owner = quote != slice_find_byte(line, '"') ? slice_find(line, " owned by \"") : NULL;
    if (owner && slice_find(slice_between(line.data, owner), " Id="))
        line = slice_between(line.data, owner);

    quote = slice_find_last_byte(line, '"');
    if (!quote)
        return false;
    header->name = slice_between(line.data, quote);
    header->fields = slice_between(quote + 1, slice_end(line));
    return true;
}

static bool starts_with_thread_field(struct slice text)
{
    return slice_starts_with(text, "prio=") || slice_starts_with(text, "os_prio=") ||
           slice_starts_with(text, "tid=") || slice_starts_with(text, "nid=") ||
           slice_starts_with(text, "Id=") || slice_starts_with(text, "t@");
}

static bool has_thread_fields(struct slice fields)
{
    size_t numbered = 0;

    if (slice_starts_with(fields, " #") && slice_last(fields) == ']')
        return true;

    while (fields.len) {
        slice_take_while(&fields, is_blank);
        if (starts_with_thread_field(fields))
            return true;

        struct slice word = slice_take_word(&fields);
        numbered += slice_starts_with(word, "id=") || slice_first(word) == '#';
        if ((slice_cut_prefix(&word, "state=") || numbered) && java_state_parse(word) != JAVA_UNKNOWN)
            return true;
    }
    return false;
}

bool jstack_header_parse(struct jstack_header *header, struct slice text)
{
    struct slice rest = slice_trim_start(text);

    /* jstack -F: Thread 4242: (state = IN_JAVA) */
    if (slice_cut_prefix(&rest, "Thread ")) {
        *header = (struct jstack_header){ SLICE(""), rest };
        slice_cut_prefix(&rest, "t@");
        return slice_take_while(&rest, is_digit).len && slice_starts_with(rest, ": (state = ") &&
               slice_last(rest) == ')';
    }
    if (!jstack_header_assume(header, text) || (header->fields.len && !is_blank(header->fields.data[0])))
        return false;
    if (!header->is_plain)
        return has_thread_fields(header->fields);

    rest = header->fields;
    slice_cut_prefix(&rest, " virtual");
    return !rest.len || java_state_parse(slice_take_word(&rest)) != JAVA_UNKNOWN;
}

bool jstack_header_is_evident(const struct jstack_header *header)
{
    struct slice fields = header->fields;

    return header->is_plain || slice_find(fields, "prio=") || slice_find(fields, " nid=") ||
           slice_find(fields, " t@") || slice_starts_with(fields, " #") ||
           jstack_header_state(header) != JAVA_UNKNOWN;
}

/* Android's own name for the state ends the header. */
static enum java_state android_state(struct slice fields)
{
    slice_cut_suffix(&fields, " (still starting up)");
    return java_state_parse_android(slice_take_last_word(&fields));
}

enum java_state jstack_header_state(const struct jstack_header *header)
{
    static const struct {
        const char *words;
        enum java_state state;
    } phrases[] = { { " runnable", JAVA_RUNNABLE },      { " waiting for monitor entry", JAVA_BLOCKED },
                    { " waiting on ", JAVA_WAITING },    { " in Object.wait()", JAVA_WAITING },
                    { " sleeping", JAVA_TIMED_WAITING }, { " blocked", JAVA_BLOCKED },
                    { " waiting", JAVA_WAITING },        { " parking", JAVA_WAITING } };

    for (struct slice rest = header->fields; rest.len;) {
        struct slice word = slice_take_while(&rest, is_word_byte);
        enum java_state state = java_state_parse(word);

        if (state != JAVA_UNKNOWN)
            return state;
        rest = slice_skip(rest, rest.len > 0);
    }
    for (size_t i = 0; i < ARRAY_LEN(phrases); i++) {
        if (slice_find(header->fields, phrases[i].words))
            return phrases[i].state;
    }
    return android_state(header->fields);
}

int32_t jstack_header_tid(const struct jstack_header *header)
{
    const char *digits = header->fields.data;
    const char *label = slice_find(header->fields, " nid=");

    /* The carrier of a virtual thread has only `#31 [912]`. */
    if (label)
        digits = label + strlen(" nid=");
    else if ((label = slice_find(header->fields, " [")) && label[2] != '0')
        digits = label + strlen(" [");
    if (!header->fields.len || !is_digit(*digits))
        return ID_UNKNOWN;

    /* Decimal from JDK 19 on, and hex before. Text in a chunk ends in a line end, which stops this. */
    unsigned long id = strtoul(digits, NULL, 0);
    return id <= INT32_MAX ? (int32_t)id : ID_UNKNOWN;
}

void jstack_header_read_cpu_time(const struct jstack_header *header, struct sample *sample)
{
    uint64_t number = 0;

    for (struct slice rest = header->fields; rest.len;) {
        struct slice word = slice_take_word(&rest);
        struct decimal milliseconds;

        if (slice_cut_prefix(&word, "#"))
            slice_to_number(word, &number);
        if (!slice_cut_prefix(&word, "cpu=") || !slice_cut_suffix(&word, "ms") || word.len > 24)
            continue;

        /* The JVM prints it in the user's locale. */
        char digits[24];
        for (size_t i = 0; i < word.len; i++)
            digits[i] = (char)(word.data[i] == ',' ? '.' : word.data[i]);
        if (decimal_parse((struct slice){ digits, word.len }, &milliseconds) &&
            milliseconds.whole < INT64_MAX / MILLION) {
            sample->kind = SAMPLE_CPU_TIME;
            sample->amount.weight = milliseconds.whole * MILLION + milliseconds.billionths / 1000;
            sample->labels.thread_number = (int32_t)(number & INT32_MAX);
        }
    }
}

bool jstack_parse_state(struct slice line, enum java_state *state)
{
    if (!slice_cut_prefix(&line, JSTACK_STATE_LABEL))
        return false;
    *state = java_state_parse(slice_take_word(&line));
    return true;
}

static bool is_method_byte(char c)
{
    return c != '(' && c != ' ';
}

static bool is_call(struct slice text)
{
    struct slice method = slice_take_while(&text, is_method_byte);

    return text.len > 1 && text.data[0] == '(' && slice_find_byte(method, '.');
}

bool jstack_parse_frame(struct slice line, bool is_plain, struct slice *frame)
{
    *frame = line;
    if (slice_cut_prefix(frame, "at "))
        return true;
    if (slice_cut_prefix(frame, "- "))
        return is_call(*frame);

    /* Kotlin allows spaces in a method's name. */
    struct slice rest = line;
    return is_plain && (is_call(line) || (slice_find_byte(slice_take_word(&rest), '.') &&
                                          slice_last(line) == ')' && !slice_find(line, ": ")));
}

bool jstack_ends_in_location(struct slice text)
{
    if (!slice_cut_suffix(&text, ")"))
        return false;
    if (slice_take_last_while(&text, is_digit).len)
        return slice_ends_with(text, ":") || slice_ends_with(text, ":-");
    return slice_ends_with(text, "Native Method") || slice_ends_with(text, "Native method") ||
           slice_ends_with(text, "Unknown Source") || slice_ends_with(text, "unavailable");
}

bool jstack_is_evident_call(struct slice text)
{
    struct slice rest = text, word = slice_take_word(&rest), name = slice_take_until(&word, '(');

    if (!slice_find_byte(name, '.') || is_digit(name.data[0]) || slice_find_byte(name, ':'))
        return false;
    /* A space before the parenthesis is Android's, or part of a Kotlin name. */
    return slice_end(name) < rest.data || jstack_ends_in_location(text);
}

static bool is_class_byte(char c)
{
    return is_word_byte(c) || c == '.' || c == '$';
}

static bool is_no_class_byte(char c)
{
    return !is_class_byte(c);
}

bool jstack_starts_exception(struct slice line)
{
    if (slice_find(line, "Exception in thread ") || slice_find(line, "Caused by: "))
        return true;
    if (!slice_find_byte(line, 'E') && !slice_find(line, "Throwable"))
        return false;
    while (line.len) {
        slice_take_while(&line, is_no_class_byte);

        struct slice name = slice_take_while(&line, is_class_byte);
        const char *dot = slice_find_last_byte(name, '.');
        if (line.len && line.data[0] != ':')
            continue;
        if (slice_ends_with(name, "Exception") || slice_ends_with(name, "Throwable") ||
            (dot && slice_ends_with(name, "Error")))
            return true;
    }
    return false;
}

bool jstack_is_detail(struct slice line)
{
    static const char *const starts[] = {
        "- ",
        "No compile task",
        "Compiling:",
        "JavaThread state:",
        "Locked ownable synchronizers",
        "Locked synchronizers",
        "Number of locked synchronizers",
        "owned by ",
        "Thread: 0x",
        "<virtual thread is mounted",
        /* IntelliJ */
        "(in native)",
        "(suspended)",
        "on ",
        "blocks ",
        "waiting for ",
        /* Android */
        "| ",
        "native: ",
        "kernel: ",
        "(no managed stack frames)",
        "DumpLatencyMs:",
        /* Monitoring tools */
        "CPU:",
    };

    for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
        if (slice_first(line) == starts[i][0] && slice_starts_with(line, starts[i]))
            return true;
    }
    return false;
}
