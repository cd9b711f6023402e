#include "formats/goroutines/goroutines.h"

#include "formats/goroutines/go_line.h"
#include "formats/log/dump_reader.h"

#define SYSTEM_STACK "runtime stack:"

static const char *const field_hints[] = {
    [FIELD_PID] = "a goroutine dump is of one process", [FIELD_TID] = "a goroutine belongs to no thread",
    [FIELD_CPU] = "a goroutine dump has none",          [FIELD_TIME] = "a goroutine dump has none",
    [FIELD_COMM] = "a goroutine belongs to no thread",
};

/* What is known while the lines below a header are read. */
struct body {
    bool is_group;      /* of debug=1 */
    bool counts_frames; /* not so those of the goroutine's creators, or of the runtime's own stack */
    bool is_cut;
    size_t gap;                  /* lines since the last of its own */
    bool has_blank;              /* among those */
    struct line_cursor end;      /* after the last of its own */
    struct slice call;           /* whose location may follow */
    struct slice other;          /* the line before, if it was not understood */
    struct line_cursor at_stray; /* at the first such line of the gap */
    struct slice stray;
};

static void push_frame(struct dump_reader *reader, const struct body *body, struct slice name,
                       struct slice source)
{
    struct collector *collector = reader->collector;
    struct frame_text frame = { name.len ? name : SLICE("[unknown]"), .source = source };

    if (body->counts_frames)
        vector_push(&collector->frames, collector_frame(collector, &frame));
}

static void end_call(struct dump_reader *reader, struct body *body, struct slice source)
{
    if (body->call.len)
        push_frame(reader, body, body->call, source);
    body->call.len = 0;
}

/* The name of a C function, or of a method of a type with no name, shows as a call only by the location below
 * it. */
static bool read_location(struct dump_reader *reader, struct body *body, struct slice line)
{
    struct slice source = go_parse_location(line), name = body->other;
    bool is_foreign = slice_find(line, "pc=0x") != NULL;

    if (!source.len && !slice_starts_with(line, "pc=0x"))
        return false;
    if (name.len && (go_cut_arguments(&name) || is_foreign) &&
        (!body->call.len || body->gap > 1 || !source.len)) {
        end_call(reader, body, SLICE(""));
        body->call = slice_is(name, "non-Go function") ? SLICE("[unknown]") : name;
        if (body->stray.data == body->other.data)
            body->stray.len = 0;
    } else if (!body->call.len && body->counts_frames) {
        return false;
    }
    end_call(reader, body, source);
    return true;
}

/* False if the line is none of a goroutine's. */
static bool read_traceback_line(struct dump_reader *reader, struct body *body, struct slice line)
{
    bool is_call = go_find_frame(line) == line.data && line.data[0] != '#';

    if (is_call) {
        end_call(reader, body, SLICE(""));
        body->call = line;
        go_cut_arguments(&body->call);
    } else if (slice_starts_with(line, "created by ") ||
               slice_starts_with(line, "[originating from goroutine ")) {
        end_call(reader, body, SLICE(""));
        body->counts_frames = false;
    } else if (go_is_elision(line) || slice_starts_with(line, "non-Go function at pc=")) {
        end_call(reader, body, SLICE(""));
        push_frame(reader, body, line.data[0] == '.' ? SLICE("[truncated]") : SLICE(""), SLICE(""));
    } else {
        return slice_ends_with(line, "; stack unavailable") || read_location(reader, body, line);
    }
    return true;
}

static bool read_group_line(struct dump_reader *reader, struct body *body, struct slice line)
{
    struct slice name, source;

    if (!go_parse_group_frame(line, &name, &source))
        return slice_starts_with(line, "# labels: ");
    body->is_cut = !name.len && line_cursor_is_unterminated(&reader->cursor);
    push_frame(reader, body, name, source);
    return true;
}

static void end_gap(struct dump_reader *reader, struct body *body)
{
    body->end = reader->cursor;
    /* In a log, other messages among the frames are to be expected. */
    if (body->stray.len && (!reader->log_lines || go_parse_location(body->stray).len)) {
        reader->cursor = body->at_stray;
        dump_reader_warn(reader, NOT_UNDERSTOOD, body->stray);
        reader->cursor = body->end;
    }
    body->gap = body->stray.len = body->other.len = 0;
    body->has_blank = false;
}

/* Leaves the cursor after the last line that is the goroutine's own. False if the chunk holds too few lines.
 */
static bool read_body(struct dump_reader *reader, struct body *body, const struct sample *start)
{
    for (body->end = reader->cursor; dump_reader_goes_on(reader, start, reader->collector->frames.len);) {
        struct slice line = dump_reader_take(reader);

        if (go_find_header(line) || slice_is(line, SYSTEM_STACK) || ++body->gap > LOG_GAP_LINES)
            return true;
        if (!line.len) {
            body->has_blank = true;
        } else if (body->is_group ? read_group_line(reader, body, line)
                                  : read_traceback_line(reader, body, line)) {
            end_gap(reader, body);
        } else if (body->has_blank) {
            return true;
        } else {
            body->is_cut = line_cursor_is_unterminated(&reader->cursor) && body->counts_frames &&
                           !line_is_prompt(line) && !slice_starts_with(line, "exit status ");
            body->other = line;
            if (!body->stray.len) {
                body->stray = line;
                body->at_stray = reader->cursor;
            }
        }
    }
    return !line_cursor_is_starved(&reader->cursor);
}

static void count_goroutines(struct collector *collector, const struct go_header *header,
                             struct sample sample)
{
    static const struct note_kind left_out = { "goroutines left out by state: ", "" };
    struct added_sample added = { sample, .unit = UNIT_OF_SAMPLES,
                                  .why_no_time = "a goroutine dump has no times" };
    unsigned wanted = collector->options->own.java.states;
    enum java_state state = header->count.len ? JAVA_UNKNOWN : go_state_class(header->state);

    if (header->count.len && !slice_to_number(header->count, &added.sample.amount.weight))
        outcome_refuse(&collector->outcome, sample.line, WEIGHT_LIMIT_MESSAGE);
    added.sample.amount.samples = MAX_OF(added.sample.amount.weight, 1);
    collector->outcome.has_frames = true;
    if (wanted)
        added.state = header->state;
    if (!wanted || wanted & 1U << state) {
        collector_add(collector, &added, collector->frames.items, collector->frames.len);
    } else if (header->count.len) {
        outcome_refuse(&collector->outcome, sample.line,
                       "--states needs the states of goroutines; dump with debug=2");
    } else {
        outcome_note(&collector->outcome, &left_out, java_state_names[state], 1);
        collector_leave_out(collector, &added);
    }
}

static enum verdict read_goroutine(struct dump_reader *reader, struct slice line, struct sample start)
{
    struct go_header header;
    bool is_goroutine = go_parse_header(line, &header);
    struct body body = { .is_group = is_goroutine && header.count.len,
                         .counts_frames = is_goroutine,
                         .is_cut = is_goroutine && line_cursor_is_unterminated(&reader->cursor) };

    if (!is_goroutine && !slice_is(line, SYSTEM_STACK))
        return VERDICT_NO;
    if (!read_body(reader, &body, &start))
        return VERDICT_NEEDS_MORE;
    if (body.is_cut) {
        dump_reader_lose_half_line(reader);
        return VERDICT_YES;
    }
    reader->cursor = body.end;
    end_call(reader, &body, SLICE(""));
    if (is_goroutine)
        count_goroutines(reader->collector, &header, start);
    return VERDICT_YES;
}

static void pass_line(struct dump_reader *reader, struct slice line)
{
    struct slice rest = line;

    if (line_cursor_is_unterminated(&reader->cursor) &&
        (slice_starts_with(line, "goroutine ") ||
         (slice_take_while(&rest, is_digit).len && slice_starts_with(rest, " @"))))
        dump_reader_lose_half_line(reader);
    else if (go_find_frame(line) && (go_find_frame(line) == line.data || slice_find(line, "(0x")))
        dump_reader_warn(reader, "a frame belongs to no goroutine", line);
}

static const char *find_header(struct slice line)
{
    return slice_ends_with(line, SYSTEM_STACK) ? slice_end(line) - strlen(SYSTEM_STACK)
                                               : go_find_header(line);
}

static bool is_boundary(struct slice line)
{
    line = slice_trim_start(line);
    return go_find_header(line) == line.data;
}

static bool may_hold_dump(struct slice text)
{
    return slice_find(text, "goroutine ") || slice_find(text, " @ 0x") || slice_find(text, SYSTEM_STACK);
}

static const struct dump_syntax syntax = {
    .log = { find_header, go_find_frame, is_boundary, SYSTEM_STACK "\n" },
    .may_hold_dump = may_hold_dump,
    .read = read_goroutine,
    .pass = pass_line,
};

static enum likelihood recognise(struct slice head)
{
    return dump_reader_recognise(&syntax, head);
}

static bool shows_in_log(struct slice text)
{
    return recognise(text) == FORMAT_CERTAIN;
}

static size_t find_boundary(const void *context, struct slice lines)
{
    return dump_reader_find_boundary(&syntax, lines);
}

static void *parser_create(struct collector *collector)
{
    return dump_reader_create(&syntax, collector);
}

const struct format goroutines_format = {
    .name = "goroutines",
    .title = "a goroutine dump",
    .event_label = "goroutines",
    .empty_hint = "no goroutine's header was found",
    .unread_message = "no goroutine of the dump could be read",
    .field_hints = field_hints,
    .recognise = recognise,
    .shows_in_log = shows_in_log,
    .parser_create = parser_create,
    .parser_destroy = dump_reader_destroy,
    .text =
        &(const struct text_reader){
            .context_size = sizeof(struct dump_context),
            .survey = dump_reader_survey,
            .find_boundary = find_boundary,
            .parse = dump_reader_parse,
        },
};
