#include "formats/jstack/javacore.h"

#include <limits.h>

#include "base/decimal.h"

#define HEADER_TAG "3XMTHREADINFO "
#define FRAME_TAG "4XESTACKTRACE "
#define SECTION_TAG "0SECTION "
/* Up to Java 6, the thread below this heading is listed again with the others. */
#define REPEATED_THREAD "1XMCURTHDINFO  Current Thread Details"

/* The locks and the classes before the threads can fill more than the head. */
bool javacore_recognise(struct slice head)
{
    return (slice_find(head, HEADER_TAG) && slice_find(head, FRAME_TAG)) ||
           (slice_find(head, SECTION_TAG) && slice_find(head, "TITLE subcomponent dump routine"));
}

/* A thread's own lines have the levels 3 to 5, and the letters XM, XE or XH. */
static bool is_thread_line(struct slice line)
{
    return line.len > 3 && is_one_of(line.data[0], "345") && line.data[1] == 'X' &&
           !slice_starts_with(line, HEADER_TAG);
}

static bool is_tagged(struct slice line)
{
    return slice_starts_with(line, "NULL") ||
           (line.len > 2 && is_digit(line.data[0]) && line.data[1] >= 'A' && line.data[1] <= 'Z');
}

/* The word after `label`, up to a comma. */
static struct slice field_of(struct slice line, const char *label)
{
    const char *start = slice_find(line, label);
    struct slice rest = start ? slice_trim_start(slice_from(start + strlen(label), line)) : SLICE("");
    struct slice word = slice_take_word(&rest);

    return slice_take_until(&word, ',');
}

static int32_t hex_id(struct slice word)
{
    /* Text in a chunk ends in a line end, which stops this. */
    unsigned long id = slice_starts_with(word, "0x") ? strtoul(word.data, NULL, 16) : ULONG_MAX;

    return id <= INT32_MAX ? (int32_t)id : ID_UNKNOWN;
}

/* The dump does not tell a wait with a timeout from one without. */
static enum java_state state_of(struct slice code)
{
    if (slice_is(code, "R"))
        return JAVA_RUNNABLE;
    if (slice_is(code, "B") || slice_is(code, "MW"))
        return JAVA_BLOCKED;
    if (slice_is(code, "CW") || slice_is(code, "P") || slice_is(code, "S"))
        return JAVA_WAITING;
    return slice_is(code, "Z") ? JAVA_TERMINATED : JAVA_UNKNOWN;
}

/* Writes `at java/util/Arrays.copyOf(Arrays.java:3210(Compiled Code))` as other dumps have it, with a line
 * end. */
static void append_frame(struct buffer *out, struct slice frame)
{
    bool has_location = slice_cut_suffix(&frame, "(Compiled Code))") || slice_cut_suffix(&frame, ")");
    const char *location = has_location ? slice_find_last_byte(frame, '(') : NULL;
    struct slice method = location ? slice_between(frame.data, location) : frame;

    /* A slash that a digit follows belongs to the name of a generated class. */
    for (size_t i = 0; i < method.len; i++) {
        bool is_separator = method.data[i] == '/' && !is_digit(slice_first(slice_skip(method, i + 1)));

        buffer_append_byte(out, (char)(is_separator ? '.' : method.data[i]));
    }
    if (location && !slice_starts_with(slice_from(location, frame), "(Bytecode PC"))
        buffer_append(out, slice_from(location, frame));
    else
        buffer_append_byte(out, '(');
    buffer_append_string(out, ")\n");
}

static void read_detail(struct sample *sample, struct slice line, enum weight weight)
{
    uint64_t nanoseconds;

    if (slice_starts_with(line, "3XMTHREADINFO1 ")) {
        sample->labels.tid = hex_id(field_of(line, "native thread ID:"));
    } else if (weight == WEIGHT_TIME && slice_starts_with(line, "3XMJAVALTHREAD ")) {
        sample->labels.thread_number = hex_id(field_of(line, "getId:"));
    } else if (weight == WEIGHT_TIME && slice_starts_with(line, "3XMCPUTIME ") &&
               decimal_parse_seconds(field_of(line, "CPU usage total:"), &nanoseconds)) {
        sample->kind = SAMPLE_CPU_TIME;
        sample->amount.weight = nanoseconds;
    }
}

/* Gathers the frames in the reader's `line`. */
static enum verdict read_body(struct dump_reader *reader, struct sample *sample, bool *is_cut)
{
    size_t depth = 0, gap = 0;
    struct line_cursor end = reader->cursor;

    reader->line.len = 0;
    for (bool has_ended = false; !has_ended;) {
        if (!dump_reader_goes_on(reader, sample, depth))
            return line_cursor_is_starved(&reader->cursor) ? VERDICT_NEEDS_MORE : VERDICT_YES;

        struct slice line = dump_reader_take(reader);
        bool is_own = is_thread_line(line);

        has_ended = !is_own && (is_tagged(line) || slice_find(line, HEADER_TAG) || ++gap > LOG_GAP_LINES);
        *is_cut = !has_ended && line.len && line_cursor_is_unterminated(&reader->cursor) &&
                  (is_own || !line_is_prompt(line)) &&
                  (slice_last(line) != ')' || slice_ends_with(line, "(Compiled Code)"));
        if (is_own)
            end = reader->cursor;
        if (!slice_cut_prefix(&line, FRAME_TAG)) {
            read_detail(sample, line, reader->collector->options->weight);
            continue;
        }
        line = slice_trim_start(line);
        if (slice_cut_prefix(&line, "at ")) {
            append_frame(&reader->line, line);
            depth++;
        }
    }
    reader->cursor = end;
    return VERDICT_YES;
}

static enum verdict pass_repeated_thread(struct dump_reader *reader, const struct sample *start)
{
    while (dump_reader_goes_on(reader, start, 0)) {
        struct line_cursor before = reader->cursor;

        if (is_one_of(slice_first(dump_reader_take(reader)), "012")) {
            reader->cursor = before;
            return VERDICT_YES;
        }
    }
    return line_cursor_is_starved(&reader->cursor) ? VERDICT_NEEDS_MORE : VERDICT_YES;
}

static enum verdict read_thread(struct dump_reader *reader, struct slice line, struct sample start)
{
    struct jstack_thread *thread = ((struct javacore *)reader)->thread;
    bool is_cut = line_cursor_is_unterminated(&reader->cursor);

    if (slice_is(line, REPEATED_THREAD))
        return pass_repeated_thread(reader, &start);
    if (!slice_starts_with(line, HEADER_TAG))
        return VERDICT_NO;
    if (read_body(reader, &start, &is_cut) == VERDICT_NEEDS_MORE)
        return VERDICT_NEEDS_MORE;
    if (is_cut) {
        dump_reader_lose_half_line(reader);
        return VERDICT_YES;
    }

    /* A thread that is not the JVM's has no name, and no Java frames. */
    slice_take_until(&line, '"');
    const char *quote = slice_find_last_byte(line, '"');
    jstack_thread_start(thread, start, quote ? slice_between(line.data, quote) : line);
    thread->state = state_of(field_of(quote ? slice_from(quote, line) : SLICE(""), " state:"));
    for (struct slice frames = buffer_slice(&reader->line); frames.len;)
        vector_push(&thread->frames, slice_take_until(&frames, '\n'));
    jstack_thread_count(thread);
    return VERDICT_YES;
}

static const char *find_header(struct slice line)
{
    return slice_find(line, HEADER_TAG);
}

static const char *find_frame(struct slice line)
{
    return slice_find(line, FRAME_TAG);
}

static void pass_line(struct dump_reader *reader, struct slice line)
{
    if (find_frame(line))
        dump_reader_warn(reader, "a frame belongs to no thread", line);
}

static bool is_boundary(struct slice line)
{
    return slice_starts_with(slice_trim_start(line), SECTION_TAG);
}

static bool may_hold_dump(struct slice text)
{
    return find_header(text) != NULL;
}

static const struct dump_syntax syntax = {
    .log = { find_header, find_frame, is_boundary, "NULL\n" },
    .may_hold_dump = may_hold_dump,
    .read = read_thread,
    .pass = pass_line,
};

size_t javacore_find_boundary(struct slice lines)
{
    return dump_reader_find_boundary(&syntax, lines);
}

void javacore_init(struct javacore *javacore, struct jstack_thread *thread)
{
    dump_reader_init(&javacore->reader, &syntax, thread->collector);
    javacore->thread = thread;
}
