/* The parallel step: decodes the samples of a parcel, and counts them. */
#include "formats/perf_data/perf_data.h"

#include "formats/perf/perf_switch.h"
#include "formats/perf_data/recording_files.h"
#include "formats/perf_data/resolver.h"
#include "formats/perf_data/sequencer.h"
#include "formats/perf_data/tracing_data.h"
#include "symbols/shortage.h"

#define CACHE_LINE 64
#define PREFETCHED_LEN 1024U

struct parser {
    struct collector *collector;
    struct perf_stack stack;
    struct frames frames;
    struct resolver resolver;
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
    parser->resolver.namer = &parser->stack.namer;
    return parser;
}

static void parser_destroy(void *self)
{
    struct parser *parser = self;

    perf_stack_deinit(&parser->stack);
    frames_deinit(&parser->frames);
    resolver_deinit(&parser->resolver);
    free(parser);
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
        collector_count(collector, event, &sample,
                        resolver_find_node(&parser->resolver, &parser->frames, prepared, thread));
    } else if (options->needs.timeline) {
        collector_record(collector, &sample, STACK_NONE);
    }
}

/* A record has waited for a round or two since it was read, and has left this core's cache. The length of a
 * copied stack comes after it. */
static void prefetch_record(const struct prepared_record *sample)
{
    for (size_t at = 0; at < MIN_OF(sample->len, PREFETCHED_LEN); at += CACHE_LINE)
        __builtin_prefetch(sample->record + at);
    __builtin_prefetch(sample->record + sample->len - MIN_OF(sample->len, 16));
}

static void parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;
    struct parcel parcel;
    const struct prepared_record *samples;
    size_t count = parcel_open(chunk->text, &parcel, &samples);

    parser->resolver.memo = parser->frames.unwinder.memo = parcel.memo;
    if (parcel.errand)
        errand_run(parcel.errand);
    perf_stack_start_chunk(&parser->stack, NULL);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count)
            prefetch_record(&samples[i + 1]);
        read_record(parser, &samples[i], parcel.start_time);
    }
    parser->collector->outcome.lines += count;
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
