#include "formats/stacks/stacks.h"

#include "formats/stacks/stacks_counted.h"
#include "formats/stacks/stacks_map.h"

static const char *const field_hints[] = {
    [FIELD_PID] = "of aggregated stacks, only those of bcc's profile have them",
    [FIELD_TID] = "of aggregated stacks, only those of offcputime have them",
    [FIELD_CPU] = "aggregated stacks have none",
    [FIELD_TIME] = "aggregated stacks have none, unlike the text of perf script -F +time",
    [FIELD_COMM] = "add comm or execname to the key",
};

static enum likelihood recognise(struct slice head)
{
    struct stacks_layout layout = { 0 };

    return stacks_layout_survey(&layout, head) ? FORMAT_CERTAIN : FORMAT_RULED_OUT;
}

static struct error *survey(void *layout, struct slice head, const struct read_options *options)
{
    stacks_layout_survey(layout, head);
    return NULL;
}

static size_t find_boundary(const void *context, struct slice lines)
{
    const struct stacks_layout *layout = context;

    if (layout->is_logged)
        return 0;
    return layout->tracer == TRACER_BPFTRACE ? stacks_map_find_boundary(lines)
                                             : stacks_counted_find_boundary(layout, lines);
}

static void *parser_create(struct collector *collector)
{
    struct stacks_record *record = memory_new(struct stacks_record);

    record->collector = collector;
    return record;
}

static void parser_destroy(void *record)
{
    stacks_record_deinit(record);
    free(record);
}

static size_t parse_own_lines(struct stacks_record *record, const struct chunk *chunk)
{
    record->cursor = line_cursor_start(chunk);
    return line_cursor_parse(
        &record->cursor, &record->collector->outcome,
        record->layout->tracer == TRACER_BPFTRACE ? stacks_map_read : stacks_counted_read, record);
}

/* A log is read in one piece, since one of its lines can hold the end of a record and the start of the next.
 */
static size_t parse_log(struct stacks_record *record, const struct chunk *chunk)
{
    CLEANUP(unwrapped_log_deinit) struct unwrapped_log log = { 0 };
    struct outcome *outcome = &record->collector->outcome;

    if (chunk->text.len > SAMPLE_LIMIT)
        outcome_refuse(outcome, 0,
                       "a log with aggregated stacks is larger than the limit of 64 MiB; take the tracer's "
                       "lines out of it");
    if (chunk->end == CHUNK_OPEN || outcome->refusal)
        return 0;
    stacks_layout_unwrap(record->layout, chunk->text, &log);
    if (log.foreign_line)
        outcome_warn(outcome, log.foreign_line, "the stacks of a second writer in the log are left out",
                     SLICE(""));

    bool ends_log = log.lines.len && *vector_last(&log.lines) == log.line_count;
    record->log_lines = log.lines.items;
    parse_own_lines(record, &(struct chunk){ buffer_slice(&log.text), ends_log ? chunk->end : CHUNK_CLOSED });
    record->log_lines = NULL;
    outcome->lines = log.line_count;
    return chunk->text.len;
}

static size_t parse(void *self, const struct chunk *chunk)
{
    struct stacks_record *record = self;

    record->layout = chunk->context;
    return record->layout->is_logged ? parse_log(record, chunk) : parse_own_lines(record, chunk);
}

const struct format stacks_format = {
    .name = "stacks",
    .title = "a tracer's aggregated stacks",
    .empty_hint = "let the tracer run for longer",
    .unread_message = "no stack with a count could be read",
    .field_hints = field_hints,
    .recognise = recognise,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .text =
        &(const struct text_reader){
            .context_size = sizeof(struct stacks_layout),
            .survey = survey,
            .find_boundary = find_boundary,
            .parse = parse,
        },
};
