/* Walks through the events of a chunk. chunk.h tells how a recording is built. */
#include "formats/jfr/jfr.h"

#include "formats/jfr/samples.h"

#define NANOSECONDS_PER_SECOND 1000000000
/* Nearly all events have a type with an id below this. */
#define IDS_CACHED 512
/* A record's size, type and time, and eight more bytes. */
#define QUICK_MARGIN (3 * JFR_NUMBER_LEN_MAX + 8)

/* What may be done with an event in place of reading its fields. */
enum short_cut {
    SHORT_CUT_NONE,
    SHORT_CUT_IGNORE,
    SHORT_CUT_PASS_OVER,
    SHORT_CUT_REPEAT, /* add 1 to the sum of an earlier event that differs only in its time */
};

/* A type of the current chunk. */
struct event_kind {
    struct jfr_event_type event;
    enum short_cut short_cut; /* chosen after each event that is read */
    bool is_filtered_out;     /* by --event-filter */
    /* Events that cannot be part of the result are only counted, for the note that names them. */
    uint64_t passed_over, first_passed_over;
};

struct parser {
    struct collector *collector;
    struct jfr_window window;
    struct jfr_constants constants;
    struct jfr_samples samples;
    VECTOR(struct event_kind) kinds; /* by the index of a type */
    struct event_kind *kinds_by_id[IDS_CACHED];
    VECTOR(uint64_t) numbers; /* the fields of an event */
    bool needs_times;
    bool passes_over_secondary; /* as the chunk has the default event, and only that will count */
};

static const char *const field_hints[] = {
    [FIELD_PID] = "a JFR recording is of one process",
    [FIELD_CPU] = "a JFR recording has none",
    [FIELD_COMM] = NULL,
};

static const struct note_kind undescribed = { "left out ", " of types that the recording does not describe",
                                              SEVERITY_WARNING };
static const struct note_kind dropped = { "the JVM dropped ",
                                          " of events; record with a larger memorysize or fewer events",
                                          SEVERITY_CAVEAT };

static void *parser_create(struct collector *collector)
{
    struct parser *parser = memory_new(struct parser);
    const struct read_options *options = collector->options;

    parser->collector = collector;
    parser->samples.window = &parser->window;
    parser->samples.stacks.collector = collector;
    parser->samples.stacks.constants = &parser->constants;
    parser->samples.keeps_moments = options->needs.timeline;
    parser->needs_times =
        options->needs.timeline || options->filter.time.from.is_set || options->filter.time.to.is_set;
    return parser;
}

static void parser_destroy(void *self)
{
    struct parser *parser = self;

    buffer_deinit(&parser->window.buffer);
    jfr_constants_deinit(&parser->constants);
    jfr_samples_deinit(&parser->samples);
    vector_deinit(&parser->kinds);
    vector_deinit(&parser->numbers);
    free(parser);
}

static void learn_types(struct parser *parser)
{
    const struct read_options *options = parser->collector->options;

    parser->kinds.len = 0;
    memset(parser->kinds_by_id, 0, sizeof(parser->kinds_by_id));
    vector_for_each (type, &parser->constants.metadata.types) {
        struct event_kind kind = { jfr_event_type_of(type, options) };

        kind.is_filtered_out = options->event_filter && !slice_is(type->name, options->event_filter);
        kind.short_cut = kind.event.use == JFR_EVENT_IGNORED ? SHORT_CUT_IGNORE : SHORT_CUT_NONE;
        vector_push(&parser->kinds, kind);
        vector_reserve(&parser->numbers, kind.event.field_count + 1);
    }
    parser->passes_over_secondary = false;
    jfr_stacks_start_chunk(&parser->samples.stacks);
}

static inline struct event_kind *find_kind(struct parser *parser, uint64_t id)
{
    if (LIKELY(id < IDS_CACHED && parser->kinds_by_id[id]))
        return parser->kinds_by_id[id];

    const struct jfr_metadata *metadata = &parser->constants.metadata;
    const struct jfr_type *type = jfr_type_with_id(metadata, id);
    struct event_kind *kind = type ? &parser->kinds.items[type - metadata->types.items] : NULL;

    if (id < IDS_CACHED)
        parser->kinds_by_id[id] = kind;
    return kind;
}

static __int128 nanoseconds(int64_t amount, uint64_t per_second)
{
    return per_second == NANOSECONDS_PER_SECOND ? amount
                                                : (__int128)amount * NANOSECONDS_PER_SECOND / per_second;
}

static uint64_t clamped(__int128 number)
{
    return number < 0 ? 0 : number > INT64_MAX ? INT64_MAX : (uint64_t)number;
}

/* A clock that steps back can make a duration negative, which weighs nothing. */
static inline uint64_t weight_of(const struct parser *parser, const struct jfr_event_type *type)
{
    const uint64_t *numbers = parser->numbers.items;
    int64_t weight = (int64_t)numbers[type->fields[JFR_WEIGHT]];

    if (type->unit.kind != UNIT_NANOSECONDS)
        return clamped(weight ? weight : (int64_t)numbers[type->fields[JFR_SPARE_WEIGHT]]);

    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a type with a weight has fields */
    uint64_t per_second = type->type->fields[type->fields[JFR_WEIGHT]].units_per_second;
    return clamped(
        nanoseconds(weight, per_second ? per_second : parser->window.chunk->clock.ticks_per_second));
}

static uint64_t time_of(const struct parser *parser, const struct jfr_event_type *type)
{
    const struct jfr_clock *clock = &parser->window.chunk->clock;
    uint64_t ticks = parser->numbers.items[type->fields[JFR_TIME]] - clock->start_ticks;

    if (!jfr_event_field(type, JFR_TIME))
        return TIME_UNKNOWN;
    return clamped(clock->start_time + nanoseconds((int64_t)ticks, clock->ticks_per_second));
}

static bool is_in_time(const struct parser *parser, uint64_t time)
{
    struct sample_filter filter = { .time = parser->collector->options->filter.time };
    struct sample sample = sample_at(0, 0);

    sample.time = time;
    return sample_filter_admits(&filter, &sample, parser->window.chunk->recording_start);
}

/* Whether each event of the type is one sample, whatever its fields say. */
static bool counts_once(const struct jfr_event_type *type)
{
    return type->use == JFR_EVENT_COUNTS && !jfr_event_field(type, JFR_SAMPLES);
}

static void pass_over_secondary(struct parser *parser)
{
    parser->passes_over_secondary = true;
    vector_for_each (kind, &parser->kinds) {
        if (kind->short_cut == SHORT_CUT_REPEAT && !kind->event.is_default)
            kind->short_cut = SHORT_CUT_NONE;
    }
}

/* Takes the event whose fields are in `numbers`. A `key` with a tag is its bytes after its time. */
static inline void take_event(struct parser *parser, struct event_kind *kind, uint64_t place,
                              struct jfr_repeat key)
{
    const struct jfr_event_type *type = &kind->event;
    const uint64_t *numbers = parser->numbers.items;
    uint64_t samples = jfr_event_field(type, JFR_SAMPLES) ? (uint32_t)numbers[type->fields[JFR_SAMPLES]] : 1;

    if (UNLIKELY(type->use != JFR_EVENT_COUNTS)) {
        if (type->use == JFR_EVENT_TELLS_LOST_SAMPLES)
            outcome_add_lost_samples(&parser->collector->outcome, weight_of(parser, type));
        if (type->use == JFR_EVENT_TELLS_LOST_BYTES)
            outcome_note(&parser->collector->outcome, &dropped, "bytes", weight_of(parser, type));
        if (!numbers[type->fields[JFR_STACK]])
            return;
    }
    if (kind->is_filtered_out || (parser->passes_over_secondary && !type->is_default)) {
        if (!kind->passed_over)
            kind->first_passed_over = place;
        kind->passed_over += samples;
        kind->short_cut = counts_once(type) ? SHORT_CUT_PASS_OVER : SHORT_CUT_NONE;
        return;
    }

    struct jfr_event event = {
        .key = { numbers[type->fields[JFR_THREAD]], numbers[type->fields[JFR_STACK]],
                 numbers[type->fields[JFR_STATE]], type },
        .weight = type->unit.kind == UNIT_SAMPLES ? samples : weight_of(parser, type),
        .samples = samples,
        .time = TIME_UNKNOWN,
        .place = place,
    };
    if (UNLIKELY(parser->needs_times)) {
        event.time = time_of(parser, type);
        event.key.is_in_time = is_in_time(parser, event.time);
    }
    key.value = jfr_samples_add(&parser->samples, event);
    if (key.tag)
        *jfr_repeat_slot(&parser->samples.repeats, key) = key;
    else if (type->unit.kind == UNIT_SAMPLES && counts_once(type) && !parser->needs_times &&
             type->fields[JFR_TIME] == 0)
        kind->short_cut = SHORT_CUT_REPEAT;
    /* In a chunk that is cut, this event may turn out not to count. */
    if (UNLIKELY(type->is_default && !parser->passes_over_secondary) &&
        parser->collector->options->only_default_event && !parser->window.chunk->is_cut)
        pass_over_secondary(parser);
}

/* Puts the event's fields into `numbers`. False if they do not fit in its record. */
static ALWAYS_INLINE bool read_fields(struct parser *parser, const struct jfr_event_type *type,
                                      uint64_t place, const struct jfr_record *record)
{
    /* Numbers are read much faster if more bytes follow them. */
    size_t slack = type->field_count <= type->type->leading_numbers ? JFR_NUMBER_LEN_MAX : 0;
    struct bytes body = jfr_window_body(&parser->window, place, record, slack);
    size_t len = body.rest.len;

    jfr_read_fields(&parser->constants.metadata, type->type, type->field_count, &body, parser->numbers.items);
    parser->numbers.items[type->field_count] = 0;
    return !body.is_short && len - body.rest.len <= record->size - record->head_len;
}

/* The key of an event by what follows its time. It has no tag if that is long. Needs QUICK_MARGIN bytes. */
static inline struct jfr_repeat key_after_time(const char *body, size_t len, uint32_t type_id)
{
    size_t time_len = (size_t)__builtin_ctz(~jfr_top_bits(body) | 1 << (JFR_NUMBER_LEN_MAX - 1)) + 1;

    return len - time_len - 1 < 8 ? jfr_repeat_key(body + time_len, len - time_len, type_id)
                                  : (struct jfr_repeat){ 0 };
}

/* Takes events by their short cuts, from this place until one has none or the window ends. Returns the place
 * of that one. If it may repeat later, sets `key`. */
static inline uint64_t take_short_cuts(struct parser *parser, uint64_t place, struct jfr_repeat *key)
{
    struct slice text = jfr_window_at(&parser->window, place, QUICK_MARGIN);
    struct jfr_event *sums = parser->samples.sums.items;
    size_t len = text.len;

    while (text.len >= QUICK_MARGIN) {
        struct bytes bytes = { text };
        uint64_t size = jfr_number(&bytes), id = jfr_number(&bytes);
        size_t head_len = text.len - bytes.rest.len;
        struct event_kind *kind = id < IDS_CACHED ? parser->kinds_by_id[id] : NULL;

        if (!kind || size < head_len || size > text.len)
            break;
        if (kind->short_cut == SHORT_CUT_REPEAT) {
            struct jfr_repeat own = key_after_time(bytes.rest.data, size - head_len, (uint32_t)id);
            const struct jfr_repeat *known = jfr_repeat_slot(&parser->samples.repeats, own);

            if (!own.tag || !jfr_repeat_is(known, own)) {
                *key = own;
                break;
            }
            sums[known->value].weight++;
            sums[known->value].samples++;
        } else if (kind->short_cut == SHORT_CUT_PASS_OVER) {
            kind->passed_over++;
        } else if (kind->short_cut == SHORT_CUT_NONE) {
            break;
        }
        text = slice_skip(text, size);
    }
    return place + len - text.len;
}

/* Returns the record's size, or 0 if it is corrupt. */
static inline uint64_t take_record(struct parser *parser, uint64_t place, struct jfr_repeat key)
{
    struct jfr_window *window = &parser->window;
    struct jfr_record record;

    if (UNLIKELY(!jfr_window_record(window, place, &record)))
        return jfr_window_lose(window, place, "record");
    if (UNLIKELY(record.type <= JFR_RECORD_CONSTANTS))
        return record.size;

    struct event_kind *kind = find_kind(parser, record.type);
    if (UNLIKELY(!kind && !window->chunk->is_cut))
        outcome_note(window->outcome, &undescribed, "events", 1);
    if (!kind || kind->short_cut == SHORT_CUT_IGNORE)
        return record.size;
    if (kind->short_cut == SHORT_CUT_PASS_OVER)
        kind->passed_over++;
    else if (LIKELY(read_fields(parser, &kind->event, place, &record)))
        take_event(parser, kind, place, key);
    else
        return jfr_constants_fail(&parser->constants, window, place, "event");
    return record.size;
}

static void read_events(struct parser *parser)
{
    uint64_t place = JFR_HEADER_LEN, end = parser->window.chunk->len;

    for (uint64_t size = 1; size && place < end && !parser->window.outcome->refusal; place += size) {
        struct jfr_repeat key = { 0 };

        place = take_short_cuts(parser, place, &key);
        size = place < end ? take_record(parser, place, key) : 0;
    }
}

static void tell_of_passed_over(struct parser *parser)
{
    vector_for_each (kind, &parser->kinds) {
        struct sample sample = sample_at(parser->window.chunk->offset + kind->first_passed_over, 0);

        if (!kind->passed_over)
            continue;
        sample.amount.samples = kind->passed_over;
        sample.labels.event = collector_name(parser->collector, kind->event.type->name);
        collector_see(parser->collector, &sample, !kind->is_filtered_out)->is_secondary =
            !kind->event.is_default;
    }
}

static void parse(void *self, const struct chunk *text)
{
    struct parser *parser = self;
    struct outcome *outcome = &parser->collector->outcome;
    CLEANUP(jfr_chunk_deinit) struct jfr_chunk chunk = { 0 };

    if (!text->text.len)
        return;
    memcpy(&chunk, text->text.data, sizeof(chunk));
    outcome->lines++;
    jfr_window_start(&parser->window, &chunk, outcome);
    if (!jfr_constants_load(&parser->constants, &parser->window))
        return;
    learn_types(parser);
    read_events(parser);
    jfr_samples_flush(&parser->samples);
    tell_of_passed_over(parser);
}

const struct format jfr_format = {
    .name = "jfr",
    .title = "a JFR recording",
    .empty_hint = "record with settings=profile, while Java code runs",
    .field_hints = field_hints,
    .recognise_bytes = jfr_recognise,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .chunks = &(const struct chunk_reader){ jfr_chunks_open, jfr_chunks_next, jfr_chunks_close, parse,
                                            jfr_chunks_position },
};
