#include "formats/lockstat/lockstat.h"

#include "formats/line_cursor.h"
#include "formats/lockstat/lockstat_line.h"
#include "symbols/symbol_tidy.h"

/* lockstat hides the frames below the caller, if it finds that among the first four. */
#define CALLER_SEARCH_DEPTH 4

struct parser {
    struct collector *collector;
    struct line_cursor cursor;
    struct lockstat_section section;
    VECTOR(struct slice) stack; /* leaf first, without the caller */
};

static const char *const field_hints[] = {
    [FIELD_PID] = "a lockstat report has none",
    [FIELD_TID] = "a lockstat report has none",
    [FIELD_CPU] = "a lockstat report has none",
    [FIELD_TIME] = "a lockstat report has none, unlike the text of perf script -F +time",
    [FIELD_COMM] = "a lockstat report has none",
};

static enum likelihood recognise(struct slice head)
{
    enum likelihood likelihood = FORMAT_RULED_OUT;

    while (head.len) {
        struct slice text = take_line(&head);
        enum lockstat_kind kind = lockstat_line_read(text).kind;

        if (kind == LOCKSTAT_HEADING || (kind == LOCKSTAT_TITLE && slice_ends_with(text, "events/sec)")))
            return FORMAT_CERTAIN;
        if (kind == LOCKSTAT_ROW || kind == LOCKSTAT_PARSABLE_ROW || kind == LOCKSTAT_UNSUMMABLE)
            likelihood = FORMAT_LIKELY;
    }
    return likelihood;
}

/* A record does not name its event, so every chunk needs the last title before it. */
static bool is_never_settled(const void *context)
{
    return false;
}

static void follow(void *context, struct slice lines)
{
    while (lines.len) {
        struct slice text = take_line(&lines);

        if (slice_find(text, "cuml") || slice_find(text, " events in ")) {
            struct lockstat_line line = lockstat_line_read(text);

            lockstat_section_follow(context, &line);
        }
    }
}

static bool ends_record(enum lockstat_kind kind)
{
    return kind != LOCKSTAT_BLANK && kind != LOCKSTAT_HISTOGRAM_HEADING && kind != LOCKSTAT_BUCKET &&
           kind != LOCKSTAT_FRAME && kind != LOCKSTAT_OTHER;
}

static size_t find_boundary(const void *context, struct slice lines)
{
    for (struct slice rest = lines; rest.len;) {
        size_t start = lines.len - rest.len;

        if (ends_record(lockstat_line_read(take_line(&rest)).kind) && start)
            return start;
    }
    return 0;
}

static void *parser_create(struct collector *collector)
{
    struct parser *parser = memory_new(struct parser);

    parser->collector = collector;
    return parser;
}

static void parser_destroy(void *self)
{
    struct parser *parser = self;

    vector_deinit(&parser->stack);
    free(parser);
}

static struct slice event_of(const struct lockstat_section *section, const struct lockstat_line *row)
{
    if (row->title.len)
        return row->title;
    return slice_from_string(!*section->title && section->is_profile ? LOCKSTAT_PROFILE_TITLE
                                                                     : section->title);
}

static const char *why_no_time(const struct lockstat_section *section, const struct lockstat_line *row,
                               struct slice event)
{
    if (slice_is(event, LOCKSTAT_PROFILE_TITLE))
        return "its nsec column is the lateness of the interrupt, not time spent";
    if (!row->time.len)
        return "the report has no times; leave out lockstat's -b";
    if (row->kind == LOCKSTAT_ROW
            ? !section->has_nanoseconds
            : slice_starts_with(event, "Recursive") || slice_starts_with(event, "Lockstat"))
        return "its time column is not headed nsec";
    return NULL;
}

static bool weigh(const struct lockstat_line *row, bool by_time, struct tally *amount)
{
    uint64_t time;

    if (!slice_to_number(row->count, &amount->weight))
        return false;
    amount->samples = MAX_OF(amount->weight, 1);
    if (!by_time)
        return true;
    if (row->kind == LOCKSTAT_PARSABLE_ROW)
        return slice_to_number(row->time, &amount->weight);
    return slice_to_number(row->time, &time) &&
           !__builtin_mul_overflow(amount->weight, time, &amount->weight);
}

/* The index of the first entry of the stack that is a caller of the leaf. */
static size_t first_caller(const struct parser *parser, const struct lockstat_line *row, struct slice event)
{
    size_t first = 0;

    for (size_t i = 0;
         row->kind == LOCKSTAT_PARSABLE_ROW && i < MIN_OF(parser->stack.len, CALLER_SEARCH_DEPTH); i++) {
        if (slice_equal(parser->stack.items[i], row->frame))
            first = i;
    }
    /* An interrupt stores no frame for the function that it interrupts, so there a repeat is recursion. */
    return first + (first < parser->stack.len && slice_equal(parser->stack.items[first], row->frame) &&
                    !slice_is(event, LOCKSTAT_PROFILE_TITLE));
}

static void push_frame(struct collector *collector, struct slice frame)
{
    vector_push(&collector->frames, collector_name(collector, symbol_without_offset(frame)));
}

/* Only an offset, or a blank after it, shows that a name on the input's last line is whole. `before` is the
 * frame before it in its record, if any. */
static bool is_cut(struct parser *parser, struct slice text, struct slice frame, struct slice before)
{
    static const struct note_kind unclosed = { "a name may be cut short in ", ", which has no line end",
                                               SEVERITY_CAVEAT };
    struct outcome *outcome = &parser->collector->outcome;

    if (!line_cursor_is_unterminated(&parser->cursor) || !frame.len || symbol_has_offset(frame) ||
        *slice_end(text) != '\n')
        return false;
    if (symbol_has_offset(before))
        outcome_lose(outcome, parser->cursor.lines_passed, HALF_LINE_MESSAGE);
    else
        outcome_note(outcome, &unclosed, "last line of a lockstat report", 1);
    return symbol_has_offset(before);
}

static void count_record(struct parser *parser, const struct lockstat_line *row, const struct sample *sample)
{
    static const struct note_kind rates = { "the weights of ",
                                            " are rates per second, as lockstat -R prints them" };
    struct collector *collector = parser->collector;
    struct added_sample added = { *sample,
                                  event_of(&parser->section, row),
                                  { UNIT_SAMPLES, SLICE("events") } };

    if (collector->options->weight == WEIGHT_TIME) {
        added.why_no_time = why_no_time(&parser->section, row, added.event);
        added.unit = (struct weight_unit){ UNIT_NANOSECONDS, SLICE("lock") };
    }
    if (!weigh(row, added.unit.kind == UNIT_NANOSECONDS && !added.why_no_time, &added.sample.amount))
        outcome_refuse(&collector->outcome, sample->line, "weight passes the limit of 64 bits");
    if (parser->section.has_rates && collector_wants(collector, &added))
        outcome_note(&collector->outcome, &rates, "records", 1);
    collector->frames.len = 0;
    push_frame(collector, row->frame);
    for (size_t i = first_caller(parser, row, added.event); i < parser->stack.len; i++)
        push_frame(collector, parser->stack.items[i]);
    collector_add(collector, &added, collector->frames.items, collector->frames.len);
}

static void complain(struct parser *parser, struct slice text)
{
    struct outcome *outcome = &parser->collector->outcome;

    if (line_cursor_is_unterminated(&parser->cursor) && !line_is_prompt(text))
        outcome_lose(outcome, parser->cursor.lines_passed, HALF_LINE_MESSAGE);
    else
        outcome_warn(outcome, parser->cursor.lines_passed, NOT_UNDERSTOOD, slice_trim(text));
}

/* Reads what follows a row, up to the line that ends its record. False if that record is cut. */
static bool read_histogram(struct parser *parser, const struct sample *sample, struct slice caller)
{
    struct line_cursor *cursor = &parser->cursor;
    struct outcome *outcome = &parser->collector->outcome;
    bool has_histogram = false, has_gap = false;

    while (cursor->rest.len && !outcome->refusal) {
        struct line_cursor before = *cursor;
        struct slice text = line_cursor_take(cursor);
        struct lockstat_line line = lockstat_line_read(text);

        if (ends_record(line.kind)) {
            *cursor = before;
            break;
        }
        has_histogram |= line.kind == LOCKSTAT_HISTOGRAM_HEADING || line.kind == LOCKSTAT_BUCKET;
        has_gap |= line.kind == LOCKSTAT_BLANK;
        if (line.kind == LOCKSTAT_OTHER || (line.kind == LOCKSTAT_FRAME && !has_histogram))
            complain(parser, text);
        else if (line.frame.len &&
                 !is_cut(parser, text, line.frame, parser->stack.len ? *vector_last(&parser->stack) : caller))
            vector_push(&parser->stack, line.frame);
        if (parser->stack.len > DEPTH_LIMIT)
            outcome_refuse(outcome, sample->line, DEPTH_LIMIT_MESSAGE);
        if (cursor->chunk->offset + line_cursor_len_passed(cursor) - sample->offset > SAMPLE_LIMIT)
            outcome_refuse(outcome, sample->line, SAMPLE_LIMIT_MESSAGE);
    }
    /* Half a line directly below a row is the next row. */
    return !outcome->loss || !(has_histogram || has_gap);
}

static bool read_record(void *self)
{
    struct parser *parser = self;
    struct sample sample = line_cursor_sample(&parser->cursor);
    struct slice text = line_cursor_take(&parser->cursor);
    struct lockstat_line line = lockstat_line_read(text);

    parser->stack.len = 0;
    lockstat_section_follow(&parser->section, &line);
    if (line.kind == LOCKSTAT_UNSUMMABLE) {
        outcome_refuse(&parser->collector->outcome, sample.line, line.refusal);
    } else if (line.kind == LOCKSTAT_PARSABLE_ROW) {
        while (line.stack.len)
            vector_push(&parser->stack, slice_take_word(&line.stack));

        size_t len = parser->stack.len;
        if (!len || !is_cut(parser, text, parser->stack.items[len - 1],
                            len > 1 ? parser->stack.items[len - 2] : line.frame))
            count_record(parser, &line, &sample);
    } else if (line.kind == LOCKSTAT_ROW) {
        bool is_whole =
            !is_cut(parser, text, line.frame, SLICE("")) && read_histogram(parser, &sample, line.frame);

        if (line_cursor_is_starved(&parser->cursor))
            return false;
        if (is_whole)
            count_record(parser, &line, &sample);
    } else if (!ends_record(line.kind) && line.kind != LOCKSTAT_BLANK) {
        complain(parser, text);
    }
    return true;
}

static size_t parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;

    parser->cursor = line_cursor_start(chunk);
    parser->section = *(const struct lockstat_section *)chunk->context;
    return line_cursor_parse(&parser->cursor, &parser->collector->outcome, read_record, parser);
}

const struct format lockstat_format = {
    .name = "lockstat",
    .title = "a lockstat report",
    .empty_hint = "let lockstat run for longer",
    .field_hints = field_hints,
    .recognise = recognise,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .text =
        &(const struct text_reader){
            .context_size = sizeof(struct lockstat_section),
            .is_settled = is_never_settled,
            .follow = follow,
            .find_boundary = find_boundary,
            .parse = parse,
        },
};
