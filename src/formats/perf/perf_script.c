/* Gathers lines into samples. A sample has no effect until its end is known, so the parser can stop before
 * one that an open chunk cuts through, and drop one that the input cuts through. */
#include "formats/perf/perf_script.h"

#include "formats/perf/perf_cursor.h"
#include "formats/perf/perf_details.h"
#include "formats/perf/perf_survey.h"
#include "formats/perf/perf_switch.h"

struct parser {
    struct collector *collector;
    struct perf_cursor cursor;
    const char *slow_until; /* read line by line up to here, as read_plain_chain() has failed */
    bool needs_details, needs_caller_details;
    bool needs_fields;         /* whether a header's ids, CPU and time are needed */
    struct perf_layout layout; /* a copy of the chunk's, to which the first sample's time is added */
    struct perf_stack stack;
};

/* The sample that is being read. */
struct draft {
    struct perf_header header;
    const char *start;
    uint64_t line;
    bool has_chain;
    bool may_have_source; /* the line before gave a frame */
    bool is_cut;
};

static void *parser_create(struct collector *collector)
{
    struct parser *parser = memory_new(struct parser);

    parser->collector = collector;
    parser->needs_fields =
        sample_filter_is_active(&collector->options->filter) || collector->options->needs.timeline ||
        collector->options->needs.labels & (1U << FIELD_PID | 1U << FIELD_TID | 1U << FIELD_CPU);
    parser->needs_details =
        perf_needs_details(collector->options) && !perf_needs_only_functions(collector->options);
    parser->needs_caller_details = parser->needs_details && !read_options_only_leaf_lines(collector->options);
    perf_stack_init(&parser->stack, collector);
    return parser;
}

static void parser_destroy(void *self)
{
    struct parser *parser = self;

    perf_stack_deinit(&parser->stack);
    free(parser);
}

static void warn(struct parser *parser, const char *problem)
{
    outcome_warn(&parser->collector->outcome, parser->cursor.lines_passed + 1, problem,
                 slice_trim(parser->cursor.line.text));
}

/* Comments, the source code of -F +srccode, and what some records print on further lines. */
static bool is_remark(const struct perf_line *line)
{
    return is_one_of(slice_first(line->text), "#|") || slice_starts_with(line->text, "\t\t[") ||
           line->kind == PERF_LINE_TRAILER;
}

static void skip_noise(struct parser *parser)
{
    if (!is_remark(&parser->cursor.line))
        warn(parser, NOT_UNDERSTOOD);
    perf_cursor_advance(&parser->cursor);
}

static bool is_closing(const struct perf_line *line)
{
    return line->kind == PERF_LINE_BLANK || line->kind == PERF_LINE_TRAILER;
}

/* A run of frames and then a blank line, which is nearly all of any capture. */
static bool read_plain_chain(struct parser *parser, struct perf_thread *thread, struct stack_end *end)
{
    struct perf_cursor *cursor = &parser->cursor;
    struct slice rest = perf_cursor_rest(cursor);

    if (!is_blank(slice_first(rest)) || rest.data < parser->slow_until)
        return false;

    struct slice chain = slice_head(rest, parser->stack.scanner->indented_run(rest, rest.data[0]));
    rest = slice_skip(rest, chain.len);
    parser->slow_until = rest.data;
    if (chain.len > LINE_LIMIT || (!slice_cut_prefix(&rest, "\n") && !slice_cut_prefix(&rest, "\r\n")))
        return false;

    size_t lines = perf_stack_resolve_chain(&parser->stack, thread, chain, end);
    if (!lines)
        return false;
    cursor->at = rest.data;
    cursor->lines_passed += lines + 1;
    cursor->has_line = false;
    return true;
}

static bool is_whole_frame(const struct parser *parser, const struct draft *draft, struct slice text)
{
    bool expects_module = parser->cursor.layout->has_modules;

    if (perf_frame_has_module(text))
        return true;
    if (draft->has_chain && draft->may_have_source)
        expects_module = perf_frame_has_module(vector_last(&parser->stack.lines)->text);
    return !expects_module && !slice_find(text, " (/") && !slice_find(text, " ([") &&
           !slice_ends_with(text, " (");
}

static bool is_whole_header(const struct parser *parser, const struct draft *draft)
{
    const struct perf_header *header = &draft->header;
    const struct perf_line *line = &parser->cursor.line;

    /* What follows a frame may be the start of a second one, and the first then a data address. */
    if (header->frame.len)
        return is_whole_frame(parser, draft, header->frame) &&
               !slice_all(slice_trim(slice_between(slice_end(header->frame), slice_end(line->text))), is_hex);
    if (!parser->cursor.layout->has_frames)
        return header->event.len || *slice_end(line->text) == ' ';
    /* A payload or a frame could have been longer, and `cycles:` could have been `cycles:u:`. */
    return header->event.len && !perf_header_is_padded(header) && !header->rest.len &&
           slice_starts_with(slice_between(slice_end(line->text), line->next), " \n");
}

static bool has_payload(const struct draft *draft)
{
    return draft->header.rest.len && !draft->header.frame.len && !draft->has_chain;
}

static void take_frame(struct parser *parser, struct draft *draft)
{
    struct slice text = parser->cursor.line.text;

    draft->is_cut = perf_cursor_is_unterminated(&parser->cursor) && !is_whole_frame(parser, draft, text);
    /* If a call chain follows a frame on the header, only the chain counts. */
    if (!draft->has_chain)
        parser->stack.lines.len = 0;
    draft->has_chain = true;
    perf_stack_push(&parser->stack, text);
    if (parser->stack.lines.len > DEPTH_LIMIT)
        outcome_refuse(&parser->collector->outcome, draft->line, DEPTH_LIMIT_MESSAGE);
}

static void take_source(struct parser *parser)
{
    struct slice *text = &vector_last(&parser->stack.lines)->text;

    if (parser->needs_details)
        *text = slice_between(text->data, slice_end(parser->cursor.line.text));
}

/* False if the sample has ended before this line. */
static bool take_stray_line(struct parser *parser, struct draft *draft)
{
    struct perf_cursor *cursor = &parser->cursor;
    bool is_one_line =
        !draft->has_chain && (draft->header.frame.len || perf_header_is_padded(&draft->header));

    if (perf_cursor_promote_to_header(cursor, draft->has_chain))
        return false;
    if (perf_cursor_is_unterminated(cursor) && !line_is_prompt(cursor->line.text)) {
        /* After a sample that is whole in one line, this is the start of the next. */
        if (is_one_line && cursor->line.text.data + 2 != slice_trim(cursor->line.text).data)
            return false;
        draft->is_cut = true;
    } else if (!is_remark(&cursor->line)) {
        warn(parser, NOT_UNDERSTOOD);
    }
    return true;
}

static bool is_half_indent(const struct perf_cursor *cursor)
{
    return perf_cursor_is_unterminated(cursor) && cursor->line.kind == PERF_LINE_BLANK &&
           cursor->at[0] == '\t';
}

/* The general path, which reads a sample of any shape line by line. */
static void read_body(struct parser *parser, struct draft *draft)
{
    struct perf_cursor *cursor = &parser->cursor;
    struct outcome *outcome = &parser->collector->outcome;
    uint64_t warnings_before = outcome->warning_count;

    parser->stack.lines.len = 0;
    draft->may_have_source = draft->header.frame.len;
    if (draft->header.frame.len)
        perf_stack_push(&parser->stack, draft->header.frame);
    while (!outcome->refusal) {
        const struct perf_line *line = perf_cursor_peek(cursor);

        if (line->kind == PERF_LINE_END || line->kind == PERF_LINE_HEADER)
            return;
        if ((size_t)(line->next - draft->start) > SAMPLE_LIMIT) {
            outcome_refuse(outcome, draft->line, SAMPLE_LIMIT_MESSAGE);
        } else if (line->kind == PERF_LINE_FRAME) {
            /* What stood between a payload and its chain was more of the payload. */
            if (has_payload(draft))
                outcome->warning_count = warnings_before;
            take_frame(parser, draft);
        } else if (line->kind == PERF_LINE_SOURCE && draft->may_have_source) {
            take_source(parser);
        } else if (is_closing(line)) {
            draft->is_cut = is_half_indent(cursor);
            if (!has_payload(draft)) {
                perf_cursor_advance(cursor);
                return;
            }
        } else if (!take_stray_line(parser, draft)) {
            return;
        }
        draft->may_have_source = line->kind == PERF_LINE_FRAME;
        perf_cursor_advance(cursor);
    }
}

static void weigh(struct parser *parser, const struct perf_header *header, struct sample *sample)
{
    uint64_t period = 0;

    if (header->period.len && parser->collector->options->weight != WEIGHT_SAMPLES &&
        !slice_to_number(header->period, &period))
        outcome_refuse(&parser->collector->outcome, sample->line, "period passes the limit of 64 bits");
    sample->amount.weight = MAX_OF(period, 1);
}

static void read_fields(const struct perf_header *header, struct sample *sample)
{
    struct slice time = header->time;

    sample->labels.pid = header->pid;
    sample->labels.tid = header->tid;
    sample->labels.cpu = header->cpu;
    if (time.len && perf_header_read_time(header, &sample->time))
        sample->time_digits = (uint32_t)slice_take_last_while(&time, is_digit).len;
}

static struct sample start_sample(const struct parser *parser, const struct draft *draft)
{
    const struct chunk *chunk = parser->cursor.chunk;

    return sample_at(chunk->offset + (uint64_t)(draft->start - chunk->text.data), draft->line);
}

/* Fills in what the header says, and tells whether the sample passes the filters. */
static bool is_admitted(struct parser *parser, const struct perf_header *header,
                        const struct perf_event *event, struct sample *sample)
{
    read_fields(header, sample);
    /* To put the waits that it has summed last, perf gives them a time that is too large to read. */
    if (UNLIKELY(event->is_wait) && header->time.len && sample->time == TIME_UNKNOWN)
        sample->time = INT64_MAX;
    if (parser->collector->options->is_off_cpu && event->is_wait)
        sample->kind = SAMPLE_WAIT;
    else if (parser->collector->options->is_off_cpu)
        perf_switch_read_sample(
            sample, header->frame.len ? slice_between(header->rest.data, header->frame.data) : header->rest);
    return collector_admits(parser->collector, sample, parser->cursor.layout->start_time);
}

static void count_sample(struct parser *parser, const struct draft *draft, const struct perf_thread *thread,
                         struct sample *sample, struct stack_end end)
{
    struct collector *collector = parser->collector;
    struct event *event = collector_see(collector, sample, true);

    if (UNLIKELY(end.depth > DEPTH_LIMIT))
        outcome_refuse(&collector->outcome, draft->line, DEPTH_LIMIT_MESSAGE);
    sample->len = (uint32_t)(parser->cursor.at - draft->start);
    if ((UNLIKELY(collector->options->weight == WEIGHT_TIME) && sample->kind == SAMPLE_PLAIN) ||
        UNLIKELY(sample->kind == SAMPLE_WAIT)) {
        if (!thread->event.is_clock)
            event_refuse(event, PERF_NO_CLOCK);
        else if (!draft->header.period.len)
            event_refuse(event, "the text has no periods; print them with perf script -F +period");
    }
    weigh(parser, &draft->header, sample);
    perf_note_unit(event, &thread->event, sample,
                   draft->header.period.len && collector->options->weight != WEIGHT_SAMPLES);
    collector_count(collector, event, sample, end.node);
}

/* The cursor stands after the header, if there is one. */
static void read_sample(struct parser *parser, struct draft *draft)
{
    struct perf_thread *thread = perf_stack_thread(&parser->stack, &draft->header);
    struct sample sample = start_sample(parser, draft);
    bool is_wanted = thread->event.is_wanted &&
                     (!parser->needs_fields || draft->is_cut ||
                      is_admitted(parser, &draft->header, &thread->event, &sample)) &&
                     thread->is_wanted;
    struct stack_end end = { 0 };

    perf_thread_label(thread, &sample);
    if (is_wanted && !parser->needs_caller_details && !draft->header.frame.len &&
        read_plain_chain(parser, thread, &end)) {
        if (UNLIKELY(parser->needs_details) && end.depth <= DEPTH_LIMIT)
            end.node = perf_details_resolve_leaf(&parser->stack, thread);
        count_sample(parser, draft, thread, &sample, end);
        return;
    }
    read_body(parser, draft);
    if (parser->cursor.is_starved || parser->collector->outcome.refusal)
        return;
    if (draft->is_cut) {
        outcome_lose(&parser->collector->outcome, parser->cursor.lines_passed, HALF_LINE_MESSAGE);
        return;
    }
    if (is_wanted) {
        count_sample(
            parser, draft, thread, &sample,
            (parser->needs_details ? perf_details_resolve : perf_stack_resolve)(&parser->stack, thread));
        return;
    }
    collector_see(parser->collector, &sample, thread->event.is_wanted);
    /* A sample that is filtered out still shows the sampling interval, or which thread was switched in. */
    if (thread->event.is_wanted && parser->collector->options->needs.timeline)
        collector_record(parser->collector, &sample, STACK_NONE);
}

static void read_switch_record(struct parser *parser, const struct draft *draft)
{
    struct sample sample = start_sample(parser, draft);

    read_fields(&draft->header, &sample);
    if (perf_switch_read_record(&sample, slice_trim(slice_between(draft->start, parser->cursor.at))))
        collector_record(parser->collector, &sample, STACK_NONE);
}

/* As perf script --show-lost-events prints it. */
static bool read_lost_record(struct parser *parser, const struct draft *draft)
{
    struct slice line = slice_trim(slice_between(draft->start, parser->cursor.at));
    uint64_t count;

    if (!slice_to_number(slice_take_last_word(&line), &count) ||
        !slice_is(slice_take_last_word(&line), "lost") ||
        !slice_is(slice_take_last_word(&line), "PERF_RECORD_LOST"))
        return false;
    outcome_add_lost_samples(&parser->collector->outcome, count);
    return true;
}

static void read_from_header(struct parser *parser)
{
    struct perf_cursor *cursor = &parser->cursor;
    struct draft draft = { cursor->line.header, cursor->at, cursor->lines_passed + 1 };

    if (UNLIKELY(perf_cursor_is_unterminated(cursor)))
        draft.is_cut = !is_whole_header(parser, &draft);
    perf_cursor_advance(cursor);
    if (!draft.header.is_record)
        read_sample(parser, &draft);
    else if (!read_lost_record(parser, &draft) && parser->collector->options->is_off_cpu)
        read_switch_record(parser, &draft);
}

static void read_without_header(struct parser *parser)
{
    struct draft draft = {
        .header = { .event = SLICE(""), .pid = ID_UNKNOWN, .tid = ID_UNKNOWN, .cpu = ID_UNKNOWN },
        .start = parser->cursor.at,
        .line = parser->cursor.lines_passed + 1,
    };

    static const struct note_kind mixed = { "",
                                            " have no header, unlike the others, and count with no root" };

    read_sample(parser, &draft);
    if (parser->cursor.layout->has_headers && !parser->cursor.is_starved)
        outcome_note(&parser->collector->outcome, &mixed, "call chains", 1);
}

/* What tail or grep -v leaves of a sample has no event and no weight, and perhaps no leaf. */
static void skip_orphaned_chain(struct parser *parser)
{
    struct perf_cursor *cursor = &parser->cursor;
    const char *start = cursor->at;
    uint64_t first_line = cursor->lines_passed + 1;

    warn(parser, "frames with no header above them are not counted");
    while (perf_cursor_peek(cursor)->kind == PERF_LINE_FRAME || cursor->line.kind == PERF_LINE_SOURCE)
        perf_cursor_advance(cursor);
    if ((size_t)(cursor->at - start) > SAMPLE_LIMIT)
        outcome_refuse(&parser->collector->outcome, first_line, SAMPLE_LIMIT_MESSAGE);
    if (is_closing(&cursor->line))
        perf_cursor_advance(cursor);
}

static bool could_start_header(const struct perf_line *line)
{
    struct slice text = slice_trim(line->text);

    if (is_remark(line) || line_is_prompt(text))
        return false;
    /* Beyond the comm, a number must come. */
    for (size_t i = 0; i < text.len; i++) {
        if (is_digit(text.data[i]))
            return true;
    }
    return text.len <= PERF_COMM_MAX || !slice_find_byte(slice_skip(text, PERF_COMM_MAX + 1), ' ');
}

static void read_stray_line(struct parser *parser)
{
    struct perf_cursor *cursor = &parser->cursor;

    if (perf_cursor_promote_to_header(cursor, false)) {
        read_from_header(parser);
    } else if (perf_cursor_is_unterminated(cursor) && could_start_header(&cursor->line)) {
        perf_cursor_advance(cursor);
        outcome_lose(&parser->collector->outcome, cursor->lines_passed, HALF_LINE_MESSAGE);
    } else {
        skip_noise(parser);
    }
}

static void read_record(struct parser *parser)
{
    struct perf_cursor *cursor = &parser->cursor;

    switch (perf_cursor_peek(cursor)->kind) {
    case PERF_LINE_HEADER:
        read_from_header(parser);
        break;
    case PERF_LINE_BLANK:
        /* A header with no fields is an empty line. */
        perf_cursor_advance(cursor);
        if (perf_cursor_peek(cursor)->kind == PERF_LINE_FRAME)
            read_without_header(parser);
        break;
    case PERF_LINE_FRAME:
        if (cursor->layout->has_headers)
            skip_orphaned_chain(parser);
        else
            read_without_header(parser);
        break;
    default:
        read_stray_line(parser);
    }
}

static size_t parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;
    struct perf_cursor *cursor = &parser->cursor;
    struct outcome *outcome = &parser->collector->outcome;
    const char *done = chunk->text.data;

    *cursor = (struct perf_cursor){ .chunk = chunk, .layout = chunk->context, .at = done };
    if (!cursor->layout->has_start_time) {
        parser->layout = *cursor->layout;
        perf_follow(&parser->layout, chunk->text);
        cursor->layout = &parser->layout;
    }
    parser->slow_until = done;
    parser->stack.chunk = chunk->text;
    perf_stack_start_chunk(&parser->stack, chunk->context);
    while (cursor->at < slice_end(chunk->text) && !outcome->refusal) {
        uint64_t warnings_before = outcome->warning_count;

        read_record(parser);
        if (cursor->is_starved) {
            outcome->warning_count = warnings_before;
            break;
        }
        done = cursor->at;
        outcome->lines = cursor->lines_passed;
    }
    return (size_t)(done - chunk->text.data);
}

const struct format perf_script_format = {
    .name = "perf",
    .title = "perf script text",
    .empty_hint = "record for longer, or at a higher rate with perf record -F",
    .field_hints = perf_field_hints,
    .recognise = perf_recognise,
    .is_proven = perf_is_proven,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .text =
        &(const struct text_reader){
            .context_size = sizeof(struct perf_layout),
            .survey = perf_survey,
            .is_settled = perf_is_settled,
            .follow = perf_follow,
            .find_boundary = perf_find_boundary,
            .parse = parse,
        },
};
