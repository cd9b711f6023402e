/* The parallel step: from a sample's addresses to its frames, which are named as those of perf's text are. */
#include "formats/perf_data/perf_data.h"

#include "base/threshold.h"
#include "formats/perf/perf_address.h"
#include "formats/perf/perf_stack.h"
#include "formats/perf/perf_switch.h"
#include "formats/perf_data/frames.h"
#include "formats/perf_data/recording_files.h"
#include "formats/perf_data/sequencer.h"
#include "formats/perf_data/tracing_data.h"
#include "symbols/shortage.h"

#define RECENT_BITS THRESHOLD(14, 3)

/* A small cache of addresses that stand for exactly one frame. A hit saves searching the maps and the
 * collector's larger cache. */
struct recent_frame {
    uint64_t address;
    uint32_t space; /* twice the address space's number, plus 1 for a Java thread */
    uint32_t name;
};

struct parser {
    struct recent_frame recent[1 << RECENT_BITS];
    struct collector *collector;
    struct perf_stack stack;
    struct frames frames;
};

static const char *const field_hints[] = {
    [FIELD_PID] = "",
    [FIELD_TID] = "",
    [FIELD_COMM] = "",
    [FIELD_CPU] = "record them with perf record --sample-cpu",
    [FIELD_TIME] = "record them with perf record -T",
};

static void *parser_create(struct collector *collector)
{
    struct parser *parser = memory_new(struct parser);

    parser->collector = collector;
    perf_stack_init(&parser->stack, collector);
    return parser;
}

static void parser_destroy(void *self)
{
    struct parser *parser = self;

    perf_stack_deinit(&parser->stack);
    frames_deinit(&parser->frames);
    free(parser);
}

/* What a frame depends on. */
struct frame_identity {
    uint64_t place;
    uint32_t image;
    uint16_t is_java, is_return_address;
};

/* The list starts with the path of a file that is missing, or NAME_NONE. Then come the frames. */
static __attribute__((noinline)) const struct frame_list *
name_frame(struct parser *parser, struct image *image, struct frame_identity identity, struct frame_key key)
{
    struct collector *collector = parser->collector;
    struct perf_namer *namer = &parser->stack.namer;

    namer->ids.len = 0;
    vector_push(&namer->ids, NAME_NONE);

    uint32_t missing =
        perf_name_address(namer, image, identity.place, identity.is_return_address, identity.is_java);
    namer->ids.items[0] = missing;
    return frame_cache_add(&collector->cache, key, namer->ids.items, namer->ids.len);
}

static inline const struct frame_list *find_frame(struct parser *parser, struct located_frame frame,
                                                  bool is_java, bool is_return_address)
{
    struct collector *collector = parser->collector;
    const struct mapping *mapping = address_space_find(frame.space, frame.address);
    struct frame_identity identity = { frame.address - (mapping ? mapping->bias : 0),
                                       mapping ? mapping->number : 0, is_java, is_return_address };
    struct frame_key key =
        frame_key_make((struct slice){ (const char *)&identity, sizeof(identity) }, KEY_ADDRESS);
    const struct frame_list *list = frame_cache_find(&collector->cache, key);

    if (UNLIKELY(!list))
        list = name_frame(parser, mapping ? mapping->image : NULL, identity, key);
    if (UNLIKELY(list->ids[0]))
        perf_note_missing_file(collector, list->ids[0]);
    return list;
}

static inline uint32_t descend(struct collector *collector, uint32_t node, const struct frame_list *list)
{
    for (uint32_t i = 1; i < list->len; i++)
        node = stack_tree_child(&collector->tree, node, list->ids[i]);
    return node;
}

static uint32_t resolve(struct parser *parser, const struct perf_thread *thread)
{
    struct collector *collector = parser->collector;
    const struct located_frame *frames = parser->frames.list.items;
    size_t count =
        collector->options->needs.only_leaves ? MIN_OF(parser->frames.list.len, 1) : parser->frames.list.len;
    uint32_t node = thread->root;

    if (read_options_symbolise(collector->options)) {
        for (size_t i = count; i-- > 0;)
            node = descend(collector, node,
                           find_frame(parser, frames[i], thread->is_java,
                                      i && i < parser->frames.first_branch &&
                                          perf_is_return_address(frames[i].address, frames[i - 1].address)));
        return node;
    }
    for (size_t i = count; i-- > 0;) {
        struct located_frame frame = frames[i];
        uint32_t space = (frame.space ? frame.space->number : 0) * 2 + thread->is_java;
        struct recent_frame *recent =
            &parser->recent[(frame.address + space) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];

        if (LIKELY(recent->address == frame.address && recent->space == space && recent->name)) {
            node = stack_tree_child(&collector->tree, node, recent->name);
            continue;
        }

        const struct frame_list *list = find_frame(parser, frame, thread->is_java, false);
        if (list->len == 2 && !list->ids[0])
            *recent = (struct recent_frame){ frame.address, space, list->ids[1] };
        node = descend(collector, node, list);
    }
    return node;
}

static void read_switch(struct collector *collector, struct sample *sample, const struct attr *event,
                        struct slice raw)
{
    perf_switch_read_sample(sample, SLICE(""));
    if (event->type != PERF_TYPE_TRACEPOINT)
        return;

    struct switch_layout layout =
        tracing_data_choose_layout(event->switch_layout, raw.len, &collector->outcome);
    uint64_t state = number_at(raw, layout.state_at, 4);

    if (!layout.state_at)
        return;
    sample->kind = !(state & layout.waiting_states) ? SAMPLE_PREEMPTED
                   : state & layout.exit_states     ? SAMPLE_EXIT
                                                    : SAMPLE_SWITCH_OUT;
    sample->switched = (struct switch_ids){ (int32_t)number_at(raw, layout.previous_at, 4),
                                            (int32_t)number_at(raw, layout.next_at, 4) };
}

static void read_switch_record(struct collector *collector, struct sample *sample, unsigned misc)
{
    sample->kind = misc & PERF_RECORD_MISC_SWITCH_OUT ? RECORD_PREEMPTED : RECORD_SWITCH_IN;
    if (sample->kind == RECORD_SWITCH_IN || misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
        collector_record(collector, sample, STACK_NONE);
}

static void read_record(struct parser *parser, const struct prepared_record *prepared, uint64_t start_time)
{
    static const struct note_kind not_unwound = {
        "the stacks of ", " are not of x86-64 or AArch64, and so not unwound; try perf script",
        SEVERITY_WARNING
    };
    static const struct note_kind no_chain = {
        "", " with no user frames: the deferred call chain was lost, or the recording ended before it",
        SEVERITY_CAVEAT
    };
    struct collector *collector = parser->collector;
    const struct read_options *options = collector->options;
    struct sample sample = sample_at(prepared->number, 0);
    struct slice record = { prepared->record, prepared->len };
    struct record_fields fields;

    record_decode(prepared->attr, record, &fields);
    sample.labels.pid = prepared->pid;
    sample.labels.tid = prepared->tid;
    sample.labels.cpu = fields.cpu;
    sample.time = prepared->attr->sample_type & PERF_SAMPLE_TIME ? fields.time : TIME_UNKNOWN;
    sample.time_digits = 6;
    if (record_type(record) != PERF_RECORD_SAMPLE) {
        read_switch_record(collector, &sample, record_misc(record));
        return;
    }

    struct perf_thread *thread = perf_stack_thread(
        &parser->stack, &(struct perf_header){ .comm = slice_trim(slice_from_string(prepared->comm)),
                                               .pid = prepared->pid,
                                               .tid = prepared->tid,
                                               .event = slice_from_string(prepared->event->name),
                                               .has_fields = true });
    /* perf prints no period for a tracepoint. */
    bool has_period = options->weight != WEIGHT_SAMPLES && prepared->event->type != PERF_TYPE_TRACEPOINT;

    perf_thread_label(thread, &sample);
    if (has_period)
        sample.amount.weight = prepared->rise ? prepared->rise : MAX_OF(fields.period, 1);

    struct event *event = collector_see(collector, &sample, thread->event.is_wanted);
    if (!thread->event.is_wanted)
        return;
    if (options->is_off_cpu && thread->event.is_wait)
        sample.kind = SAMPLE_WAIT;
    else if (options->is_off_cpu)
        read_switch(collector, &sample, prepared->event, fields.raw);
    else if (options->weight == WEIGHT_TIME && !thread->event.is_clock)
        event->refusal = PERF_NO_CLOCK;
    if (collector_admits(collector, &sample, start_time) && thread->is_wanted) {
        enum frames_result result = frames_collect(&parser->frames, prepared, record, &fields);

        if (UNLIKELY(result != FRAMES_WHOLE))
            outcome_note(&collector->outcome, result == FRAMES_NOT_UNWOUND ? &not_unwound : &no_chain,
                         "samples", 1);
        perf_note_unit(event, &thread->event, &sample, has_period);
        collector_count(collector, event, &sample, resolve(parser, thread));
    } else if (options->needs.timeline) {
        collector_record(collector, &sample, STACK_NONE);
    }
}

static void parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;
    struct parcel parcel;

    memcpy(&parcel, chunk->text.data, sizeof(parcel));
    if (parcel.errand)
        errand_run(parcel.errand);
    perf_stack_start_chunk(&parser->stack, NULL);
    vector_for_each (sample, &parcel.samples)
        read_record(parser, sample, parcel.start_time);
    parser->collector->outcome.lines += parcel.samples.len;
    parcel_deinit(&parcel);
    error_keep_first(&parser->collector->outcome.refusal, shortage_take());
}

const struct format perf_data_format = {
    .name = "perf-data",
    .title = "a perf.data recording",
    .empty_hint = "record for longer, or at a higher rate with perf record -F",
    .field_hints = field_hints,
    .folder = &recording_folder,
    .recognise_bytes = recording_recognise,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .chunks = &(const struct chunk_reader){ sequencer_open, sequencer_next_chunk, sequencer_close, parse,
                                            sequencer_position },
};
