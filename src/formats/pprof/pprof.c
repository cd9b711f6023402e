/* A chunk is a range of the file's fields. Each of its samples is counted once for each sample type. */
#include "formats/pprof/pprof.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/protobuf.h"
#include "formats/pprof/pprof_fields.h"
#include "formats/pprof/pprof_frames.h"
#include "symbols/shortage.h"

struct reading {
    struct pprof_file file;
    struct slice rest; /* that no chunk has yet */
};

struct label {
    struct slice key, text;
    int64_t number; /* if it has no text */
    size_t order;   /* within its sample */
};

struct parser {
    struct collector *collector;
    uint64_t file_number;
    struct pprof_frames frames;
    VECTOR(struct weight_unit) units; /* of the sample types, with names that outlive the file */
    VECTOR(uint64_t) values;          /* of the current sample */
    VECTOR(struct label) labels;      /* likewise */
};

static const char *const field_hints[] = {
    [FIELD_PID] = "a pprof sample has one only as a numeric label 'pid'",
    [FIELD_TID] = "a pprof sample has one only as a numeric label 'tid'",
    [FIELD_CPU] = "a pprof sample has one only as a numeric label 'cpu'",
    [FIELD_TIME] = "a pprof profile has only sums; record with perf record or JFR",
    [FIELD_COMM] = "a pprof sample has one only as a label 'comm', 'thread' or 'thread name'",
};

static struct error *open_reading(struct input *input, const char *path, const struct read_options *options,
                                  void **context)
{
    struct reading *reading = *context = memory_new(struct reading);
    struct error *error = pprof_file_load(&reading->file, input->text, options);

    reading->rest = (struct slice){ reading->file.data, reading->file.len };
    return error;
}

static void close_reading(void *context)
{
    struct reading *reading = context;

    pprof_file_deinit(&reading->file);
    free(reading);
}

static bool next_chunk(void *context, size_t size, struct buffer *chunk, struct outcome *outcome)
{
    struct reading *reading = context;
    struct slice range = { reading->rest.data };
    struct protobuf_field field;

    /* A frame takes about 2 bytes here, and 60 in perf's text. */
    while (range.len <= size / 8 && protobuf_take_field(&reading->rest, &field))
        range.len = (size_t)(reading->rest.data - range.data);
    buffer_append(chunk, (struct slice){ (const char *)&range, sizeof(range) });
    return reading->rest.len;
}

static uint64_t position(const void *context)
{
    const struct reading *reading = context;

    return reading->file.len - reading->rest.len;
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

    pprof_frames_deinit(&parser->frames);
    vector_deinit(&parser->units);
    vector_deinit(&parser->values);
    vector_deinit(&parser->labels);
    free(parser);
}

static void start_file(struct parser *parser, const struct pprof_file *file)
{
    struct name_table *names = parser->collector->names;
    enum weight weight = parser->collector->options->weight;

    parser->file_number = file->number;
    pprof_frames_start(&parser->frames, parser->collector, file);
    parser->units.len = 0;
    vector_for_each (type, &file->types) {
        struct weight_unit unit = type->unit;

        if (weight == WEIGHT_SAMPLES)
            unit = UNIT_OF_SAMPLES;
        else if (weight == WEIGHT_TIME && type->nanoseconds)
            unit = (struct weight_unit){ UNIT_NANOSECONDS, type->name };
        unit.name = name_table_get(names, name_table_intern(names, unit.name));
        vector_push(&parser->units, unit);
    }
}

static const char *read_values(struct parser *parser, struct slice values)
{
    uint64_t value;

    while (parser->values.len <= parser->units.len && protobuf_take_varint(&values, &value))
        vector_push(&parser->values, value);
    return values.len && parser->values.len <= parser->units.len ? PPROF_MALFORMED : NULL;
}

static const char *read_label(struct parser *parser, struct slice message)
{
    uint64_t numbers[LABEL_END] = { 0 };
    struct label label = { .order = parser->labels.len };

    if (!protobuf_read_numbers(message, numbers, LABEL_END))
        return PPROF_MALFORMED;
    if (!pprof_file_string(parser->frames.file, numbers[LABEL_KEY], &label.key) ||
        !pprof_file_string(parser->frames.file, numbers[LABEL_TEXT], &label.text))
        return PPROF_NO_STRING;
    label.number = (int64_t)numbers[LABEL_NUMBER];
    vector_push(&parser->labels, label);
    return NULL;
}

static int compare_labels(const void *left, const void *right)
{
    const struct label *a = left, *b = right;
    int order = slice_compare(a->key, b->key);

    return order ? order : ORDER_OF(a->order, b->order);
}

static void keep_label(struct collector *collector, const struct label *label, struct labels *labels)
{
    struct slice value = label->text;
    char digits[24];

    if (!value.len)
        value = (struct slice){ digits, (size_t)snprintf(digits, sizeof(digits), "%" PRId64, label->number) };
    labels->others =
        labels_add(collector->names, labels->others, collector_label_value(collector, label->key),
                   collector_label_value(collector, value));
}

/* The keys that converters from perf and JFR use become the labels that options know. */
static void apply_labels(struct parser *parser, struct added_sample *added)
{
    struct labels *labels = &added->sample.labels;
    bool keeps_all = parser->collector->options->needs.labels & 1U << FIELD_OTHER_LABELS;

    vector_sort(&parser->labels, compare_labels);
    vector_for_each (label, &parser->labels) {
        bool is_id = !label->text.len && label->number >= 0 && label->number <= INT32_MAX;

        if (is_id && slice_is(label->key, "pid"))
            labels->pid = (int32_t)label->number;
        else if (is_id && slice_is(label->key, "tid"))
            labels->tid = (int32_t)label->number;
        else if (is_id && slice_is(label->key, "cpu"))
            labels->cpu = (int32_t)label->number;
        else if (label->text.len &&
                 (slice_is(label->key, "comm") || slice_is(label->key, "thread") ||
                  slice_is(label->key, "thread name") || slice_is(label->key, "thread_comm")))
            added->comm = label->text;
        if (keeps_all)
            keep_label(parser->collector, label, labels);
    }
}

/* Whether the stacks of a sample type can be part of the result. */
static bool is_needed(const struct read_options *options, const struct pprof_file *file, size_t type)
{
    if (options->event_filter)
        return slice_is(file->types.items[type].name, options->event_filter);
    return type == file->default_type || !options->only_default_event;
}

static struct error *weigh(const struct parser *parser, size_t index, struct added_sample *added)
{
    const struct pprof_file *file = parser->frames.file;
    const struct pprof_sample_type *type = &file->types.items[index];
    enum weight weight = parser->collector->options->weight;
    uint64_t value = parser->values.items[index];
    uint64_t count = file->count_type == PPROF_NOT_FOUND ? 1 : parser->values.items[file->count_type];
    struct tally *amount = &added->sample.amount;

    *amount = (struct tally){ .weight = weight == WEIGHT_SAMPLES && value ? count : value,
                              .samples = value && (int64_t)count > 0 ? count : value != 0 };
    if (!is_needed(parser->collector->options, file, index))
        amount->weight = 0;
    if ((int64_t)amount->weight < 0)
        return error_create(
            ERROR_FAILED,
            "'%.*s' has negative values, as a difference of two profiles does; give those two "
            "to foldstack diff",
            SLICE_ARGS(type->name));
    if (weight == WEIGHT_TIME && type->nanoseconds &&
        __builtin_mul_overflow(amount->weight, type->nanoseconds, &amount->weight))
        return error_create(ERROR_FAILED, WEIGHT_LIMIT_MESSAGE);
    added->why_no_time = type->nanoseconds ? NULL : "its unit is no time";
    return NULL;
}

static struct error *count_values(struct parser *parser, struct added_sample *added)
{
    struct collector *collector = parser->collector;
    const struct read_options *options = collector->options;
    const struct pprof_file *file = parser->frames.file;
    size_t dropped = pprof_frames_count_dropped(&parser->frames, &collector->frames);
    size_t depth = collector->frames.len > DEPTH_LIMIT ? collector->frames.len
                   : options->needs.only_leaves        ? MIN_OF(collector->frames.len - dropped, 1)
                                                       : collector->frames.len - dropped;

    for (size_t i = 0; i < file->types.len; i++, added->sample.offset++) {
        struct error *error = weigh(parser, i, added);

        if (error)
            return error;
        added->event = file->types.items[i].name;
        added->unit = parser->units.items[i];
        added->is_secondary = i != file->default_type;
        if (added->sample.amount.weight)
            collector_add(collector, added, depth ? collector->frames.items + dropped : NULL, depth);
        /* The count of samples that goes with the result is not told as an event that was left out. */
        else if (i != file->count_type || options->event_filter || is_needed(options, file, i))
            collector_leave_out(collector, added);
    }
    return NULL;
}

static struct error *read_sample(struct parser *parser, struct slice message)
{
    const struct pprof_file *file = parser->frames.file;
    struct added_sample added = { sample_at((uint64_t)(message.data - file->data), 0), .has_no_root = true };
    struct slice rest = message;
    struct protobuf_field field;
    struct error *error = NULL;
    const char *problem = NULL;

    parser->collector->frames.len = parser->values.len = parser->labels.len = 0;
    while (rest.len && !error && !problem) {
        if (!protobuf_take_field(&rest, &field) ||
            (field.number <= SAMPLE_LABEL && field.type != WIRE_BYTES &&
             (field.type != WIRE_VARINT || field.number == SAMPLE_LABEL)))
            problem = PPROF_MALFORMED;
        else if (field.number == SAMPLE_LOCATIONS)
            error = pprof_frames_append(&parser->frames, field.bytes, &parser->collector->frames);
        else if (field.number == SAMPLE_VALUES)
            problem = read_values(parser, field.bytes);
        else if (field.number == SAMPLE_LABEL)
            problem = read_label(parser, field.bytes);
    }
    if (!error && !problem && (!file->types.len || parser->values.len != file->types.len))
        problem = "a sample does not have one value for each sample type";
    if (error || problem)
        return error ? error : pprof_file_damage(file, message.data, problem);
    apply_labels(parser, &added);
    return count_values(parser, &added);
}

static void parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;
    const struct reading *reading = chunk->context;
    struct outcome *outcome = &parser->collector->outcome;
    struct protobuf_field field;
    struct slice range;

    memcpy(&range, chunk->text.data, sizeof(range));
    if (parser->file_number != reading->file.number)
        start_file(parser, &reading->file);
    for (; !outcome->refusal && protobuf_take_field(&range, &field); outcome->lines++) {
        if (field.number == PROFILE_SAMPLE)
            error_keep_first(&outcome->refusal, read_sample(parser, field.bytes));
    }
    error_keep_first(&outcome->refusal, shortage_take());
}

const struct format pprof_format = {
    .name = "pprof",
    .title = "a pprof profile",
    .empty_hint = "profile for longer; Go's block and mutex profiles stay empty until their rate is set",
    .field_hints = field_hints,
    .recognise_bytes = pprof_file_recognise,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .chunks = &(const struct chunk_reader){ open_reading, next_chunk, close_reading, parse, position },
};
