#include "formats/json/speedscope_document.h"

#include <inttypes.h>

#include "formats/json/script_frame.h"

static const struct speedscope_unit units[] = {
    { "none", UNIT_UNKNOWN },
    { "bytes", UNIT_BYTES },
    { "nanoseconds", UNIT_NANOSECONDS, 0 },
    { "microseconds", UNIT_NANOSECONDS, 3 },
    { "milliseconds", UNIT_NANOSECONDS, 6 },
    { "seconds", UNIT_NANOSECONDS, 9 },
};

static void read_frame(struct speedscope_document *document)
{
    enum {
        NAME,
        FILE_NAME,
        LINE
    };
    static const struct slice keys[] = { JSON_KEY("name"), JSON_KEY("file"), JSON_KEY("line"), { 0 } };
    struct json_stream *stream = document->stream;
    int64_t line = 0;
    unsigned seen = 0;

    document->name.len = document->source.len = 0;
    json_stream_enter(stream, '{');
    for (int field; (field = json_stream_field(stream, keys, &seen)) != JSON_NO_FIELD;) {
        if (field == LINE)
            json_stream_integer(stream, &line);
        else
            json_stream_copy_string(stream, field == NAME ? &document->name : &document->source);
    }

    struct slice name = seen & 1U << NAME ? buffer_slice(&document->name) : SLICE("[unknown]");
    vector_push(&document->frames,
                script_frame(document->collector, name, &document->source, (uint64_t)MAX_OF(line, 0)));
}

static void read_shared(struct speedscope_document *document)
{
    static const struct slice keys[] = { JSON_KEY("frames"), { 0 } };
    struct json_stream *stream = document->stream;
    unsigned seen = 0;

    for (json_stream_enter(stream, '{'); json_stream_field(stream, keys, &seen) != JSON_NO_FIELD;) {
        for (json_stream_enter(stream, '['); json_stream_next(stream);)
            read_frame(document);
        document->has_frames = !stream->fault;
    }
}

static inline bool read_frame_index(struct json_stream *stream, uint32_t *index)
{
    int64_t number;

    if (!json_stream_integer(stream, &number))
        return false;
    *index = (uint32_t)number;
    return number == *index || json_stream_fail(stream, JSON_REFUSED, "there is no frame %" PRId64, number);
}

static bool has_room(struct json_stream *stream, size_t depth)
{
    return depth < DEPTH_LIMIT || json_stream_fail(stream, JSON_REFUSED, DEPTH_LIMIT_MESSAGE);
}

/* A stack mostly starts as the one before it did, and that part needs no lookup. */
static uint32_t read_stack(struct speedscope_document *document, uint32_t node)
{
    struct json_stream *stream = document->stream;
    id_vector *path = &document->path;
    uint32_t frame;

    json_stream_enter(stream, '[');
    for (size_t depth = 0; json_stream_next(stream) && read_frame_index(stream, &frame); depth++) {
        if (depth < path->len && document->stacks.nodes.items[path->items[depth]].frame == frame) {
            node = path->items[depth];
        } else if (has_room(stream, depth)) {
            node = stack_tree_child(&document->stacks, node, frame);
            path->len = depth;
            vector_push(path, node);
        }
    }
    return node;
}

static void read_samples(struct speedscope_document *document, struct speedscope_profile *profile)
{
    for (json_stream_enter(document->stream, '['); json_stream_next(document->stream);) {
        uint32_t stack = read_stack(document, profile->top);

        if (!document->stream->fault)
            vector_push(&profile->stacks, stack);
    }
}

static void read_weights(struct json_stream *stream, struct speedscope_profile *profile)
{
    struct json_number weight;

    for (json_stream_enter(stream, '['); json_stream_next(stream) && json_stream_number(stream, &weight);)
        vector_push(&profile->values, weight);
}

/* Whether the next string is the first word; a fault unless it is the second. */
static bool read_choice(struct json_stream *stream, const char *first, const char *second)
{
    struct slice word = json_stream_string(stream);

    if (!slice_is(word, first) && !slice_is(word, second))
        json_stream_fail(stream, JSON_DAMAGED, "type is neither '%s' nor '%s'", first, second);
    return slice_is(word, first);
}

static void read_event(struct speedscope_document *document, struct speedscope_profile *profile)
{
    enum {
        TYPE,
        FRAME,
        AT,
        FIELD_COUNT
    };
    static const struct slice keys[] = { JSON_KEY("type"), JSON_KEY("frame"), JSON_KEY("at"), { 0 } };
    struct json_stream *stream = document->stream;
    id_vector *open = &document->path;
    struct json_number at = { 0 };
    uint32_t frame = 0, node = open->len ? *vector_last(open) : profile->top;
    unsigned seen = 0;
    bool opens = false;

    json_stream_enter(stream, '{');
    for (int field; (field = json_stream_field(stream, keys, &seen)) != JSON_NO_FIELD;) {
        if (field == TYPE)
            opens = read_choice(stream, "O", "C");
        else if (field == FRAME)
            read_frame_index(stream, &frame);
        else
            json_stream_number(stream, &at);
    }
    if (seen != (1U << FIELD_COUNT) - 1)
        json_stream_fail(stream, JSON_DAMAGED, "event lacks its type, frame or time");
    else if (!opens && (!open->len || document->stacks.nodes.items[node].frame != frame))
        json_stream_fail(stream, JSON_REFUSED, "event closes frame %u, which is not the innermost open one,",
                         frame);
    if (stream->fault || (opens && !has_room(stream, open->len)))
        return;
    if (opens) {
        node = stack_tree_child(&document->stacks, node, frame);
        vector_push(open, node);
    } else {
        node = document->stacks.nodes.items[node].parent;
        open->len--;
    }
    vector_push(&profile->stacks, node);
    vector_push(&profile->values, at);
}

static void read_events(struct speedscope_document *document, struct speedscope_profile *profile)
{
    document->path.len = 0;
    for (json_stream_enter(document->stream, '['); json_stream_next(document->stream);)
        read_event(document, profile);
    if (document->path.len && !document->stream->fault)
        outcome_lose(&document->collector->outcome, document->stream->line,
                     "a profile's events end with frames still open, which count only up to the last event");
}

static const struct speedscope_unit *read_unit(struct json_stream *stream)
{
    struct slice word = json_stream_string(stream);

    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        if (slice_is(word, units[i].word))
            return &units[i];
    }
    json_stream_fail(stream, JSON_DAMAGED, "unit '%.*s' is none of speedscope's",
                     SLICE_ARGS(slice_head(word, 40)));
    return NULL;
}

enum profile_field {
    TYPE_FIELD,
    UNIT_FIELD,
    NAME_FIELD,
    SAMPLES_FIELD,
    WEIGHTS_FIELD,
    EVENTS_FIELD
};

static void check_profile(struct json_stream *stream, struct speedscope_profile *profile, unsigned seen)
{
    const unsigned sampled = 1U << SAMPLES_FIELD | 1U << WEIGHTS_FIELD, evented = 1U << EVENTS_FIELD;
    unsigned lists = seen & (sampled | evented), wanted = profile->is_evented ? evented : sampled;

    if (!(seen & 1U << TYPE_FIELD) || !profile->unit)
        json_stream_fail(stream, JSON_DAMAGED, "profile lacks its type or unit");
    else if (lists & ~wanted || (lists != wanted && !stream->fault))
        json_stream_fail(stream, JSON_REFUSED, "profile must have %s",
                         profile->is_evented ? "events and no samples"
                                             : "samples and weights, and no events");
    else if (!stream->fault && profile->stacks.len != profile->values.len)
        json_stream_fail(stream, JSON_REFUSED, "profile has %zu samples but %zu weights", profile->stacks.len,
                         profile->values.len);
    else
        profile->is_usable = !stream->fault || seen & 1U << NAME_FIELD;
}

static void read_profile(struct speedscope_document *document)
{
    static const struct slice keys[] = { JSON_KEY("type"),
                                         JSON_KEY("unit"),
                                         JSON_KEY("name"),
                                         JSON_KEY("samples"),
                                         JSON_KEY("weights"),
                                         JSON_KEY("events"),
                                         { 0 } };
    struct json_stream *stream = document->stream;
    struct speedscope_profile profile = {
        .top = stack_tree_child(&document->stacks, STACK_ROOT, (uint32_t)document->profiles.len),
    };
    unsigned seen = 0;

    json_stream_enter(stream, '{');
    for (int field; (field = json_stream_field(stream, keys, &seen)) != JSON_NO_FIELD;) {
        document->path.len = 0;
        if (field == TYPE_FIELD)
            profile.is_evented = read_choice(stream, "evented", "sampled");
        else if (field == UNIT_FIELD)
            profile.unit = read_unit(stream);
        else if (field == NAME_FIELD)
            json_stream_copy_string(stream, &profile.name);
        else if (field == SAMPLES_FIELD)
            read_samples(document, &profile);
        else if (field == WEIGHTS_FIELD)
            read_weights(stream, &profile);
        else
            read_events(document, &profile);
        if (stream->fault && field <= NAME_FIELD)
            seen &= ~(1U << field);
    }
    check_profile(stream, &profile, seen);
    vector_push(&document->profiles, profile);
}

void speedscope_document_read(struct speedscope_document *document, struct collector *collector,
                              struct json_stream *stream)
{
    enum {
        PROFILES,
        SHARED,
        EXPORTER
    };
    static const struct slice keys[] = {
        JSON_KEY("profiles"), JSON_KEY("shared"), JSON_KEY("exporter"), { 0 }
    };
    unsigned seen = 0;

    *document = (struct speedscope_document){ collector, stream };
    stack_tree_init(&document->stacks);
    if (json_stream_peek(stream) != '{') {
        json_stream_skip(stream);
        return;
    }
    json_stream_enter(stream, '{');
    for (int field; (field = json_stream_field(stream, keys, &seen)) != JSON_NO_FIELD;) {
        if (field == SHARED) {
            read_shared(document);
        } else if (field == EXPORTER) {
            document->is_own = slice_is(json_stream_string(stream), "foldstack");
        } else {
            document->has_profiles = true;
            for (json_stream_enter(stream, '['); json_stream_next(stream);)
                read_profile(document);
        }
    }
}

void speedscope_document_deinit(struct speedscope_document *document)
{
    vector_for_each (profile, &document->profiles) {
        buffer_deinit(&profile->name);
        vector_deinit(&profile->stacks);
        vector_deinit(&profile->values);
    }
    vector_deinit(&document->profiles);
    stack_tree_deinit(&document->stacks);
    vector_deinit(&document->frames);
    vector_deinit(&document->path);
    buffer_deinit(&document->name);
    buffer_deinit(&document->source);
}
