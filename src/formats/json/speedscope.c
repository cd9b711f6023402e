#include "formats/json/speedscope.h"

#include "formats/json/document_tree.h"
#include "formats/json/json_input.h"
#include "formats/json/json_kind.h"
#include "formats/json/speedscope_document.h"

#define MILLIONTH_DIGITS 6
#define NO_SUCH_FIELD "a speedscope file has none"

struct reading {
    struct json_input *input;
    struct speedscope_document document;
    struct document_tree tree; /* has the nodes of the document's `stacks`, with their real frames */
    uint64_t samples;
};

static const char *const field_hints[] = {
    [FIELD_PID] = NO_SUCH_FIELD,
    [FIELD_TID] = (NO_SUCH_FIELD "; match a profile's name with --only-comm"),
    [FIELD_CPU] = NO_SUCH_FIELD,
    [FIELD_TIME] = "of speedscope's profiles, only evented ones in a unit of time have them",
    [FIELD_COMM] = "foldstack's export has only frames; match those with --include",
};

static struct slice name_of(const struct speedscope_profile *profile)
{
    return profile->name.len ? buffer_slice(&profile->name) : SLICE("[unknown]");
}

static uint32_t root_of(struct reading *reading, const struct speedscope_profile *profile)
{
    struct collector *collector = reading->input->collector;

    if (reading->document.is_own || reading->document.profiles.len == 1 || collector->options->no_comm)
        return NODE_NONE;
    return collector_intern_frame(
        collector, (struct frame){ .name = collector_name(collector, name_of(profile)), .kind = FRAME_ROOT });
}

/* As in folded text, the first frame of foldstack's own export may be a thread's name. */
static uint32_t as_possible_root(struct collector *collector, uint32_t id)
{
    return collector_intern_frame(collector, (struct frame){ .name = frame_get(collector->names, id).name,
                                                             .kind = FRAME_POSSIBLE_ROOT });
}

static bool name_nodes(struct reading *reading)
{
    const struct speedscope_document *document = &reading->document;
    const struct stack_node *nodes = document->stacks.nodes.items;
    bool has_possible_roots = document->is_own && !document->collector->options->no_comm;

    vector_reserve(&reading->tree.nodes, document->stacks.nodes.len);
    vector_push(&reading->tree.nodes, (struct document_node){ NODE_NONE, NODE_NONE });
    for (size_t i = 1; i < document->stacks.nodes.len; i++) {
        struct document_node node = { nodes[i].parent };

        if (node.parent == STACK_ROOT)
            node = (struct document_node){ NODE_NONE,
                                           root_of(reading, &document->profiles.items[nodes[i].frame]) };
        else if (nodes[i].frame >= document->frames.len)
            return json_stream_fail(document->stream, JSON_REFUSED,
                                    "a stack has frame %u, but there are only %zu", nodes[i].frame,
                                    document->frames.len);
        else if (has_possible_roots && nodes[node.parent].parent == STACK_ROOT)
            node.frame = as_possible_root(document->collector, document->frames.items[nodes[i].frame]);
        else
            node.frame = document->frames.items[nodes[i].frame];
        vector_push(&reading->tree.nodes, node);
    }
    return true;
}

static bool is_time(const struct speedscope_profile *profile)
{
    return profile->unit->kind == UNIT_NANOSECONDS;
}

/* A time in nanoseconds, and any other value in millionths. */
static bool value_at(const struct speedscope_profile *profile, size_t index, __int128 *value)
{
    return json_number_scale(profile->values.items[index],
                             is_time(profile) ? profile->unit->digits : MILLIONTH_DIGITS, value);
}

/* Events never go back in time, so the first and the last show whether all their times fit. */
static uint64_t first_time(const struct speedscope_profile *profile)
{
    __int128 first, last;

    if (!profile->is_usable || !profile->is_evented || !is_time(profile) || !profile->values.len ||
        !value_at(profile, 0, &first) || !value_at(profile, profile->values.len - 1, &last))
        return TIME_UNKNOWN;
    return first >= 0 && last <= INT64_MAX ? (uint64_t)first : TIME_UNKNOWN;
}

/* The format does not say. But foldstack's export has it as the profile's name, unless that is a thread's. */
static struct slice what_is_timed(struct reading *reading, const struct speedscope_profile *profile)
{
    struct collector *collector = reading->input->collector;

    if (!reading->document.is_own || reading->document.profiles.len > 1 ||
        slice_last(name_of(profile)) == ')')
        return SLICE("wall");
    return name_table_get(collector->names, collector_label_value(collector, name_of(profile)));
}

/* What the profile's samples have in common. Like folded text, foldstack's export has no event or thread. */
static struct added_sample describe(struct reading *reading, const struct speedscope_profile *profile)
{
    struct collector *collector = reading->input->collector;
    struct added_sample added = { json_input_sample(reading->input, 0), .event = SLICE("count"),
                                  .why_no_time = "the profile's unit is not one of time",
                                  .start_time = reading->input->start_time };

    if (is_time(profile)) {
        added.event = SLICE("time");
        added.unit = (struct weight_unit){ UNIT_NANOSECONDS, what_is_timed(reading, profile) };
        added.why_no_time = NULL;
    } else if (profile->unit->kind == UNIT_BYTES) {
        added.event = SLICE("bytes");
        added.unit = (struct weight_unit){ UNIT_BYTES, SLICE("bytes") };
    }
    if (collector->options->weight == WEIGHT_SAMPLES)
        added.unit = UNIT_OF_SAMPLES;
    if (reading->document.is_own) {
        added.event = SLICE("");
    } else {
        added.sample.labels.event = collector_name(collector, added.event);
        added.comm = name_of(profile);
        added.sample.labels.comm =
            collector_keeps_labels(collector) ? collector_comm(collector, added.comm) : 0;
    }
    return added;
}

static void refuse(struct reading *reading, const struct speedscope_profile *profile, size_t index,
                   const char *problem)
{
    error_keep_first(&reading->input->collector->outcome.refusal,
                     error_create(ERROR_FAILED, "%s %zu of profile %td %s",
                                  profile->is_evented ? "event" : "sample", index + 1 + profile->is_evented,
                                  profile - reading->document.profiles.items + 1, problem));
}

/* The weight of a sample, or the time from an event to the next. */
static bool weigh(struct reading *reading, const struct speedscope_profile *profile, size_t index,
                  struct tally *amount)
{
    __int128 value, from = 0, scale = is_time(profile) ? 1 : MILLION;
    bool fits = value_at(profile, index + profile->is_evented, &value) &&
                (!profile->is_evented || value_at(profile, index, &from));

    value -= from;
    if (!fits || value > (__int128)UINT64_MAX * scale) {
        refuse(reading, profile, index, "passes the limit of 64 bits");
        return false;
    }
    if (value < 0) {
        refuse(reading, profile, index,
               profile->is_evented ? "is earlier than the one before it"
                                   : "has a negative weight; compare two profiles with foldstack diff");
        return false;
    }
    *amount = (struct tally){ (uint64_t)(value / scale), 1, (uint32_t)(value % scale) };
    return true;
}

static void count_profile(struct reading *reading, const struct speedscope_profile *profile)
{
    struct collector *collector = reading->input->collector;
    struct added_sample added = describe(reading, profile);
    struct sample *sample = &added.sample;
    size_t len = MIN_OF(profile->stacks.len, profile->values.len);
    bool counts_samples = collector->options->weight == WEIGHT_SAMPLES;
    /* Such an export has a stack's sum where others have a sample, as folded text does. */
    bool has_counts = reading->document.is_own && !is_time(profile);
    uint64_t time = first_time(profile);

    if (counts_samples && (profile->is_evented || (reading->document.is_own && !has_counts))) {
        outcome_refuse(&collector->outcome, 0,
                       "--weight=samples needs single samples, and this profile has none");
        return;
    }
    sample->time_digits = 9;
    for (size_t i = 0; i + profile->is_evented < len && !collector->outcome.refusal; i++) {
        uint32_t stack = profile->stacks.items[i];

        if (!weigh(reading, profile, i, &sample->amount))
            return;
        sample->offset = reading->input->offset + reading->samples++;
        sample->time = time;
        time += time == TIME_UNKNOWN ? 0 : sample->amount.weight;
        if (has_counts)
            sample->amount.samples = MAX_OF(sample->amount.weight, 1);
        else if (counts_samples)
            sample->amount = (struct tally){ 1, 1 };
        if (!profile->is_evented ||
            (stack != profile->top && (sample->amount.weight || sample->amount.millionths)))
            document_tree_count(&reading->tree, collector, &added, stack);
    }
}

static void count_profiles(struct reading *reading)
{
    struct json_input *input = reading->input;

    if (input->start_time == TIME_UNKNOWN) {
        vector_for_each (profile, &reading->document.profiles)
            input->start_time = MIN_OF(input->start_time, first_time(profile));
    }
    vector_for_each (profile, &reading->document.profiles) {
        if (profile->is_usable)
            count_profile(reading, profile);
    }
}

static bool read_document(struct json_input *input)
{
    struct reading reading = { input };
    const struct speedscope_document *document = &reading.document;

    speedscope_document_read(&reading.document, input->collector, &input->stream);

    bool is_speedscope = document->has_profiles || document->has_frames;
    if (is_speedscope && document->has_profiles != document->has_frames)
        json_stream_fail(&input->stream, JSON_REFUSED, "it has no list of %s",
                         document->has_frames ? "profiles" : "frames");
    if (document->has_frames && input->stream.fault != JSON_REFUSED && name_nodes(&reading))
        count_profiles(&reading);
    speedscope_document_deinit(&reading.document);
    document_tree_deinit(&reading.tree);
    return is_speedscope;
}

static void read_input(void *collector, struct input *input)
{
    json_input_read(collector, input, &speedscope_format, read_document);
}

static enum likelihood recognise(struct slice head)
{
    return json_kind_of(head) == JSON_SPEEDSCOPE ? FORMAT_CERTAIN : FORMAT_RULED_OUT;
}

const struct format speedscope_format = {
    .name = "speedscope",
    .title = "a speedscope file",
    .empty_hint = "its profiles are empty",
    .field_hints = field_hints,
    .recognise = recognise,
    .whole = &(const struct whole_reader){ read_input },
};
