/* The parallel step. A frame that is new becomes the line that perf would print, and is named as that is. */
#include "formats/perf_data/perf_data.h"

#include <inttypes.h>

#include "base/threshold.h"
#include "formats/perf/perf_sites.h"
#include "formats/perf/perf_switch.h"
#include "formats/perf_data/frames.h"

#define RECENT_BITS THRESHOLD(14, 3)

/* An address that is one frame. Finding it here saves searching the maps, and the larger cache. */
struct recent_frame {
    uint64_t address;
    uint32_t space; /* twice its number, and 1 for a Java thread */
    uint32_t name;
};

struct parser {
    struct recent_frame recent[1 << RECENT_BITS];
    struct collector *collector;
    struct perf_stack stack;
    struct unwinder unwinder;
    frame_vector frames;
    struct buffer line;
    id_vector ids;
};

static const char *const field_hints[] = {
    [FIELD_PID] = "",
    [FIELD_TID] = "",
    [FIELD_COMM] = "",
    [FIELD_CPU] = "record them with perf record --sample-cpu",
    [FIELD_TIME] = "record them with perf record -T",
};

static const struct note_kind no_symbols = {
    "frames with no symbol, as their file is missing or of another build: ",
    "; bring it with perf archive, --symfs or --kallsyms", true
};

static enum likelihood recognise(struct slice head)
{
    return slice_starts_with(head, "PERFILE2") || slice_starts_with(head, "2ELIFREP") ? FORMAT_CERTAIN
                                                                                      : FORMAT_RULED_OUT;
}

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
    unwinder_deinit(&parser->unwinder);
    vector_deinit(&parser->frames);
    vector_deinit(&parser->ids);
    buffer_deinit(&parser->line);
    free(parser);
}

/* What a frame's names depend on. */
struct frame_identity {
    uint64_t place;
    uint32_t image, is_java;
};

/* The list starts with the path of a file that is missing, or NAME_NONE. Then come the frame's names or,
 * for sites, its line. */
static __attribute__((noinline)) const struct frame_list *
name_frame(struct parser *parser, struct image *image, uint64_t place, struct frame_key key, bool is_java)
{
    struct collector *collector = parser->collector;
    struct buffer *line = &parser->line;

    line->len = parser->ids.len = 0;
    buffer_printf(line, "%" PRIx64 " %s", place, image ? "" : "[unknown]");

    bool is_missing = image && !image_append_symbol(image, place, line);
    buffer_printf(line, " (%s)", image ? image->path : "[unknown]");
    vector_push(&parser->ids,
                is_missing ? name_table_intern(collector->names, slice_from_string(image->path)) : NAME_NONE);
    if (read_options_need_sites(collector->options)) {
        /* Says that it has no line, since whatever lies at its path is another build. */
        buffer_append_string(line, is_missing ? "\n??:0" : "");
        vector_push(&parser->ids, name_table_intern(collector->names, buffer_slice(line)));
    } else {
        struct slice text = buffer_slice(line);
        struct perf_frame parts = { slice_take_word(&text), .source = SLICE("") };

        perf_frame_split(&parts, text);
        perf_name_frame(&parser->stack.namer, &parts, is_java);
        vector_for_each (id, &parser->stack.namer.ids)
            vector_push(&parser->ids, *id);
    }
    return frame_cache_add(&collector->cache, key, parser->ids.items, parser->ids.len);
}

static inline const struct frame_list *find_frame(struct parser *parser, struct located_frame frame,
                                                  bool is_java)
{
    struct collector *collector = parser->collector;
    const struct mapping *mapping = address_space_find(frame.space, frame.address);
    struct frame_identity identity = { frame.address - (mapping ? mapping->bias : 0),
                                       mapping ? mapping->number : 0, is_java };
    struct frame_key key =
        frame_key_make((struct slice){ (const char *)&identity, sizeof(identity) }, KEY_ADDRESS);
    const struct frame_list *list = frame_cache_find(&collector->cache, key);

    if (UNLIKELY(!list))
        list = name_frame(parser, mapping ? mapping->image : NULL, identity.place, key, is_java);
    if (UNLIKELY(list->ids[0]))
        findings_note(&collector->findings, &no_symbols, name_table_get(collector->names, list->ids[0]).data,
                      1);
    return list;
}

static uint32_t resolve(struct parser *parser, const struct perf_thread *thread)
{
    struct collector *collector = parser->collector;
    uint32_t node = thread->root;

    if (read_options_need_sites(collector->options)) {
        parser->stack.lines.len = 0;
        vector_for_each (frame, &parser->frames)
            perf_stack_push(&parser->stack,
                            name_table_get(collector->names, find_frame(parser, *frame, false)->ids[1]));
        return perf_sites_resolve(&parser->stack, thread).node;
    }
    for (size_t i = parser->frames.len; i-- > 0;) {
        struct located_frame frame = parser->frames.items[i];
        uint32_t space = (frame.space ? frame.space->number : 0) * 2 + thread->is_java;
        struct recent_frame *recent =
            &parser->recent[(frame.address + space) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];

        if (LIKELY(recent->address == frame.address && recent->space == space && recent->name)) {
            node = stack_tree_child(&collector->tree, node, recent->name);
            continue;
        }

        const struct frame_list *list = find_frame(parser, frame, thread->is_java);
        if (list->len == 2 && !list->ids[0])
            *recent = (struct recent_frame){ frame.address, space, list->ids[1] };
        for (uint32_t j = 1; j < list->len; j++)
            node = stack_tree_child(&collector->tree, node, list->ids[j]);
    }
    return node;
}

/* The fields of sched_switch have kept their places since before perf.data had its present form. */
static void read_switch(struct sample *sample, struct slice raw)
{
    bool is_64_bit = raw.len >= 64;
    uint64_t state = number_at(raw, 32, 4);

    perf_switch_read_sample(sample, SLICE(""));
    if (raw.len < 60)
        return;
    sample->kind = !(state & 0xff) ? SAMPLE_PREEMPTED : state & 0x30 ? SAMPLE_EXIT : SAMPLE_SWITCH_OUT;
    sample->switched = (struct switch_ids){ (int32_t)number_at(raw, 24, 4),
                                            (int32_t)number_at(raw, is_64_bit ? 56 : 52, 4) };
}

static void read_switch_record(struct collector *collector, struct sample *sample, unsigned misc)
{
    sample->kind = misc & PERF_RECORD_MISC_SWITCH_OUT ? RECORD_PREEMPTED : RECORD_SWITCH_IN;
    if (sample->kind == RECORD_SWITCH_IN || misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
        collector_record(collector, sample, STACK_NONE);
}

static void read_record(struct parser *parser, const struct prepared_record *prepared, const char *comm,
                        struct slice record)
{
    static const struct note_kind not_unwound = {
        "the stacks of ", " are not of x86-64 or AArch64, and so not unwound; try perf script"
    };
    struct collector *collector = parser->collector;
    const struct read_options *options = collector->options;
    struct sample sample = sample_at(prepared->number, 0);
    struct record_fields fields;

    record_decode(prepared->attr, record, &fields);
    sample.pid = fields.pid;
    sample.tid = fields.tid;
    sample.cpu = fields.cpu;
    sample.time = prepared->attr->sample_type & PERF_SAMPLE_TIME ? fields.time : TIME_UNKNOWN;
    sample.time_digits = 6;
    if (record_type(record) != PERF_RECORD_SAMPLE) {
        read_switch_record(collector, &sample, record_misc(record));
        return;
    }

    struct perf_thread *thread = perf_stack_thread(
        &parser->stack, &(struct perf_header){ .comm = slice_trim(slice_from_string(comm)),
                                               .pid = fields.pid,
                                               .tid = fields.tid,
                                               .event = slice_from_string(prepared->event->name),
                                               .has_fields = true });
    sample.event = thread->event.name;
    sample.task = thread->task;
    /* perf prints no period for a tracepoint. */
    if (options->weight != WEIGHT_SAMPLES && prepared->event->type != PERF_TYPE_TRACEPOINT)
        sample.amount.weight = MAX_OF(prepared->period, 1);

    struct event *event = collector_see(collector, &sample, thread->event.is_wanted);
    if (!thread->event.is_wanted)
        return;
    if (options->is_off_cpu)
        read_switch(&sample, prepared->event->type == PERF_TYPE_TRACEPOINT ? fields.raw : SLICE(""));
    else if (options->weight == WEIGHT_TIME && !thread->event.is_clock)
        event->refusal = PERF_NO_CLOCK;
    if (collector_admits(collector, &sample, prepared->origin) && thread->is_wanted) {
        if (!frames_collect(&parser->frames, &parser->unwinder, prepared, record, &fields))
            findings_note(&collector->findings, &not_unwound, "samples", 1);
        collector_count(collector, event, &sample, resolve(parser, thread));
    } else if (options->keeps_timeline) {
        collector_record(collector, &sample, STACK_NONE);
    }
}

static size_t parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;
    struct prepared_record prepared;

    perf_stack_start_chunk(&parser->stack, NULL);
    for (struct slice rest = chunk->text; rest.len;
         rest = slice_skip(rest, sizeof(prepared) + prepared.len)) {
        memcpy(&prepared, rest.data, sizeof(prepared));

        /* A thread's slot keeps a slice of its comm, so that must lie in the chunk. */
        const char *comm = rest.data + offsetof(struct prepared_record, comm);
        read_record(parser, &prepared, comm, slice_head(slice_skip(rest, sizeof(prepared)), prepared.len));
        address_space_release(prepared.user);
        address_space_release(prepared.kernel);
        parser->collector->findings.lines++;
    }
    return chunk->text.len;
}

const struct format perf_data_format = {
    .name = "perf-data",
    .title = "a perf.data recording",
    .has_periods = true,
    .empty_hint = "record for longer, or at a higher rate with perf record -F",
    .field_hints = field_hints,
    .recognise = recognise,
    .open = sequencer_open,
    .next_chunk = sequencer_next_chunk,
    .close = sequencer_close,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .parse = parse,
};
