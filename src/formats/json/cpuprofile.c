#include "formats/json/cpuprofile.h"

#include "formats/json/cpuprofile_nodes.h"
#include "formats/json/json_input.h"
#include "formats/json/json_kind.h"

#define MICROSECOND_DIGITS 3
#define ONE_THREAD "a .cpuprofile is of one thread, which it does not name"

enum field {
    NODES,
    SAMPLES,
    TIME_DELTAS,
    START_TIME,
    END_TIME,
    PROFILE,
    RESULT
};

/* Unless the job needs times, a sample only adds to its node's count, and so takes no memory. */
struct document {
    struct json_input *input;
    struct cpuprofile_nodes nodes;
    unsigned seen, whole; /* a bit per enum field */
    bool needs_times;
    uint64_t sample_count, time_count;
    id_vector samples;
    VECTOR(int64_t) times; /* nanoseconds after `start` */
    int64_t start, end;
};

struct moment {
    int64_t time;
    uint32_t number, node;
};

static const char *const field_hints[] = {
    [FIELD_PID] = ONE_THREAD,  [FIELD_TID] = ONE_THREAD,
    [FIELD_CPU] = ONE_THREAD,  [FIELD_TIME] = "this .cpuprofile has no timeDeltas",
    [FIELD_COMM] = ONE_THREAD,
};

static void read_samples(struct document *document)
{
    struct json_stream *stream = &document->input->stream;
    int64_t id;

    for (json_stream_enter(stream, '['); json_stream_next(stream) && json_stream_integer(stream, &id);) {
        uint32_t node = cpuprofile_nodes_find(&document->nodes, id);

        document->nodes.details.items[node].samples++;
        document->sample_count++;
        if (document->needs_times)
            vector_push(&document->samples, node);
    }
}

/* Times stay within 62 bits, so that two can be added. */
static bool add_microseconds(struct json_stream *stream, struct json_number number, int64_t *nanoseconds)
{
    __int128 sum;
    bool fits = json_number_scale(number, MICROSECOND_DIGITS, &sum);

    sum += *nanoseconds;
    if (!fits || sum > INT64_MAX / 2 || sum < -INT64_MAX / 2)
        return json_stream_fail(stream, JSON_REFUSED, "time passes the limit of 62 bits");
    *nanoseconds = (int64_t)sum;
    return true;
}

static void read_time_deltas(struct document *document)
{
    struct json_stream *stream = &document->input->stream;
    struct json_number delta;
    int64_t time = 0;

    for (json_stream_enter(stream, '['); json_stream_next(stream) && json_stream_number(stream, &delta);) {
        document->time_count++;
        if (document->needs_times && add_microseconds(stream, delta, &time))
            vector_push(&document->times, time);
    }
}

static void read_field(struct document *document, enum field field)
{
    struct json_stream *stream = &document->input->stream;
    struct json_number time;

    if (field == NODES)
        cpuprofile_nodes_read(&document->nodes);
    else if (field == SAMPLES)
        read_samples(document);
    else if (field == TIME_DELTAS)
        read_time_deltas(document);
    else if (field >= PROFILE || !document->needs_times)
        json_stream_skip(stream);
    else if (json_stream_number(stream, &time))
        add_microseconds(stream, time, field == START_TIME ? &document->start : &document->end);
    document->whole |= stream->fault ? 0 : 1U << field;
}

static void read_fields(struct document *document)
{
    static const struct slice keys[] = { JSON_KEY("nodes"),      JSON_KEY("samples"),
                                         JSON_KEY("timeDeltas"), JSON_KEY("startTime"),
                                         JSON_KEY("endTime"),    JSON_KEY("profile"),
                                         JSON_KEY("result"),     { 0 } };
    struct json_stream *stream = &document->input->stream;

    for (json_stream_enter(stream, '{'); stream->depth && !stream->fault;) {
        int field = json_stream_field(stream, keys, &document->seen);

        /* The answer to Profiler.stop has the profile within these. */
        if (field >= PROFILE && json_stream_peek(stream) == '{')
            json_stream_enter(stream, '{');
        else if (field != JSON_NO_FIELD)
            read_field(document, (enum field)field);
    }
}

static void count_by_node(struct document *document)
{
    struct collector *collector = document->input->collector;
    struct added_sample added = { json_input_sample(document->input, 0), .unit = UNIT_OF_SAMPLES };

    for (uint32_t node = 0; node < document->nodes.details.len && !collector->outcome.refusal; node++) {
        uint64_t count = document->nodes.details.items[node].samples;

        added.sample.amount = (struct tally){ count, count };
        if (count)
            document_tree_count(&document->nodes.tree, collector, &added, node);
    }
}

static void count_without_times(struct document *document)
{
    struct collector *collector = document->input->collector;
    struct added_sample added = { .unit = UNIT_OF_SAMPLES, .why_no_time = field_hints[FIELD_TIME] };

    for (size_t i = 0; i < document->samples.len && !collector->outcome.refusal; i++) {
        added.sample = json_input_sample(document->input, i);
        document_tree_count(&document->nodes.tree, collector, &added, document->samples.items[i]);
    }
}

static int compare_moments(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;

    return a->time != b->time ? ORDER_OF(a->time, b->time) : ORDER_OF(a->number, b->number);
}

/* V8 may log a sample after a later one, and its delta is then negative. */
static void sort_by_time(struct document *document, size_t count)
{
    int64_t *times = document->times.items;
    uint32_t *samples = document->samples.items;
    size_t sorted = 1;

    while (sorted < count && times[sorted - 1] <= times[sorted])
        sorted++;
    if (sorted >= count)
        return;

    CLEANUP(memory_release) struct moment *moments = memory_resize(NULL, count, sizeof(*moments));
    for (size_t i = 0; i < count; i++)
        moments[i] = (struct moment){ times[i], (uint32_t)i, samples[i] };
    qsort(moments, count, sizeof(*moments), compare_moments);
    for (size_t i = 0; i < count; i++) {
        times[i] = moments[i].time;
        samples[i] = moments[i].node;
    }
}

static void count_with_times(struct document *document)
{
    struct json_input *input = document->input;
    bool weighs_time = input->collector->options->weight == WEIGHT_TIME;
    size_t count = MIN_OF(document->samples.len, document->times.len);
    const int64_t *times = document->times.items;
    struct added_sample added = { .unit = UNIT_OF_SAMPLES };

    if (!count)
        return;
    sort_by_time(document, count);
    if (document->start + times[0] < 0) {
        json_stream_fail(&input->stream, JSON_REFUSED, "startTime and timeDeltas give a negative time");
        return;
    }
    if (input->start_time == TIME_UNKNOWN)
        input->start_time = (uint64_t)(document->start + times[0]);
    added.start_time = input->start_time;
    if (weighs_time)
        added.unit = (struct weight_unit){ UNIT_NANOSECONDS, SLICE("wall") };

    /* In a cut file, nothing shows how long the last sample lasted. */
    size_t counted = count - (weighs_time && input->stream.fault);
    for (size_t i = 0; i < counted && !input->collector->outcome.refusal; i++) {
        int64_t time = document->start + times[i];
        int64_t next = i + 1 < count ? document->start + times[i + 1] : MAX_OF(document->end, time);

        added.sample = json_input_sample(input, i);
        added.sample.time = (uint64_t)time;
        added.sample.time_digits = 6;
        added.sample.amount.weight = weighs_time ? (uint64_t)(next - time) : 1;
        document_tree_count(&document->nodes.tree, input->collector, &added, document->samples.items[i]);
    }
}

static bool check_lists(struct document *document)
{
    static const struct note_kind uneven = { "a .cpuprofile may be damaged: ", "", SEVERITY_WARNING, true };
    static const char problem[] = "its samples and timeDeltas differ in number";
    struct json_stream *stream = &document->input->stream;

    if (stream->fault)
        return stream->fault != JSON_REFUSED;
    if (!(document->seen & 1U << SAMPLES))
        return json_stream_fail(stream, JSON_REFUSED,
                                "it has nodes but no list of samples; record with node --cpu-prof");
    if (!(document->seen & 1U << TIME_DELTAS) || document->time_count == document->sample_count)
        return true;
    if (document->needs_times)
        return json_stream_fail(stream, JSON_REFUSED, "%s, so its times cannot be trusted", problem);
    outcome_note(&document->input->collector->outcome, &uneven, problem, 1);
    return true;
}

static void count_samples(struct document *document)
{
    bool is_whole = !document->input->stream.fault;

    if (!check_lists(document) || !cpuprofile_nodes_check(&document->nodes))
        return;
    if (!document->needs_times)
        count_by_node(document);
    else if (is_whole && !(document->seen & 1U << TIME_DELTAS))
        count_without_times(document);
    else if (is_whole || document->whole & 1U << START_TIME)
        count_with_times(document);
}

static bool read_document(struct json_input *input)
{
    const struct read_options *options = input->collector->options;
    struct document document = {
        input,
        .needs_times = options->needs.timeline || options->weight == WEIGHT_TIME ||
                       sample_filter_is_active(&options->filter),
    };

    if (json_stream_peek(&input->stream) != '{') {
        json_stream_skip(&input->stream);
        return false;
    }
    cpuprofile_nodes_init(&document.nodes, input->collector, &input->stream);
    read_fields(&document);
    if (document.whole & 1U << NODES)
        count_samples(&document);
    cpuprofile_nodes_deinit(&document.nodes);
    vector_deinit(&document.samples);
    vector_deinit(&document.times);
    return document.seen & 1U << NODES;
}

static void read_input(void *collector, struct input *input)
{
    json_input_read(collector, input, &cpuprofile_format, read_document);
}

static enum likelihood recognise(struct slice head)
{
    return json_kind_of(head) == JSON_CPUPROFILE ? FORMAT_CERTAIN : FORMAT_RULED_OUT;
}

const struct format cpuprofile_format = {
    .name = "cpuprofile",
    .title = "a .cpuprofile",
    .event_label = "cpuprofile",
    .empty_hint = "let the program run for longer, or lower --cpu-prof-interval",
    .field_hints = field_hints,
    .timeline = { .is_one_thread = true, .idle_frame = "(idle)" },
    .recognise = recognise,
    .whole = &(const struct whole_reader){ read_input },
};
