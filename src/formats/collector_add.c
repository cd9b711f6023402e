/* The simple way to fill the collector: it applies the user's options to what a parser has read. */
#include "formats/collector.h"

#include "base/threshold.h"

#define SAMPLES_BETWEEN_PAUSES THRESHOLD(1024, 3)

const char *collector_mark(const struct collector *collector, enum frame_kind kind)
{
    if (kind == FRAME_KERNEL && collector->options->mark_kernel)
        return "_[k]";
    return kind == FRAME_JIT && collector->options->mark_jit ? "_[j]" : "";
}

uint32_t collector_frame(struct collector *collector, const struct frame_text *text)
{
    const struct read_options *options = collector->options;
    unsigned fields = options->needs.frame_fields;
    const char *mark = collector_mark(collector, text->kind);
    struct slice name = text->name;

    if (*mark && !slice_ends_with(name, mark)) {
        collector->text.len = 0;
        buffer_append(&collector->text, name);
        buffer_append_string(&collector->text, mark);
        name = buffer_slice(&collector->text);
    }

    struct frame frame = { .name = collector_name(collector, name), .kind = text->kind };
    if (fields & FRAME_FIELD_FUNCTION)
        frame.function = collector_label_value(collector, text->function.len ? text->function : text->name);
    if (fields & FRAME_FIELD_MODULE)
        frame.module = collector_label_value(collector, text->module);
    if (text->source.len && (options->show_source_lines || fields & FRAME_FIELD_SOURCE))
        frame_set_source(collector->names, &frame,
                         options->shows_full_paths ? text->source : slice_base_name(text->source));
    if (options->show_source_lines)
        frame_show_source(collector->names, &frame);
    return collector_intern_frame(collector, frame);
}

static uint32_t root_frame(struct collector *collector, struct slice name)
{
    return collector_intern_frame(
        collector, (struct frame){ .name = collector_name(collector, name), .kind = FRAME_ROOT });
}

static void append_id(struct buffer *out, char separator, int32_t id)
{
    buffer_append_byte(out, separator);
    if (id == ID_UNKNOWN) {
        buffer_append_byte(out, '?');
        return;
    }
    if (id < 0)
        buffer_append_byte(out, '-');
    buffer_append_number(out, (uint64_t)abs(id));
}

uint32_t collector_root(struct collector *collector, struct slice name, int32_t pid, int32_t tid)
{
    const struct read_options *options = collector->options;

    if (!name.len)
        name = SLICE("[unknown]");
    if (!options->show_pid && !options->show_tid)
        return root_frame(collector, name);
    collector->text.len = 0;
    buffer_append(&collector->text, name);
    append_id(&collector->text, '-', pid);
    if (options->show_tid)
        append_id(&collector->text, '/', tid);
    return root_frame(collector, buffer_slice(&collector->text));
}

static inline bool is_event_wanted(const struct collector *collector, struct slice event)
{
    const char *filter = collector->options->event_filter;

    return !filter || !event.len || slice_is(event, filter);
}

bool collector_wants(struct collector *collector, const struct added_sample *added)
{
    return is_event_wanted(collector, added->event) &&
           collector_admits_comm(collector, added->comm.data ? &added->comm : NULL) &&
           collector_admits(collector, &added->sample, added->start_time);
}

/* Completes the sample's labels. */
static inline struct event *see(struct collector *collector, const struct added_sample *added,
                                struct sample *sample)
{
    *sample = added->sample;
    if (added->event.len)
        sample->labels.event = collector_name(collector, added->event);
    if (UNLIKELY(collector_keeps_labels(collector)))
        sample->labels.comm = collector_comm(collector, added->root.len ? added->root : added->comm);

    struct event *event = collector_see(collector, sample, is_event_wanted(collector, added->event));
    event->is_secondary = added->is_secondary;
    return event;
}

void collector_leave_out(struct collector *collector, const struct added_sample *added)
{
    struct sample sample;
    bool has_time = added->sample.time != TIME_UNKNOWN && collector->options->needs.timeline;

    /* It still shows the sampling interval, or the time that its thread had used until then. */
    if (see(collector, added, &sample)->is_chosen && (has_time || sample.kind != SAMPLE_PLAIN))
        collector_record(collector, &sample, STACK_NONE);
}

static inline uint32_t add_roots(struct collector *collector, const struct added_sample *added, uint32_t node)
{
    const struct labels *labels = &added->sample.labels;

    if (added->comm.data && !added->has_no_root && !collector->options->no_comm)
        node = stack_tree_child(&collector->tree, node,
                                added->root.len
                                    ? root_frame(collector, added->root)
                                    : collector_root(collector, added->comm, labels->pid, labels->tid));
    return added->state.len ? stack_tree_child(&collector->tree, node, root_frame(collector, added->state))
                            : node;
}

/* A comparison's weight before goes below the leaf, under a label, where renaming and filtering carry it
 * along. */
static void count_weight_before(struct collector *collector, struct event *event,
                                const struct added_sample *added, uint32_t node)
{
    struct labels labels = NO_LABELS;

    if (collector->tree.nodes.items[node].parent == STACK_ROOT)
        node = stack_tree_child(&collector->tree, node, collector_name(collector, SLICE("[unknown]")));
    if (!collector->before_labels) {
        labels.others = labels_add(collector->names, 0, collector_label_value(collector, SLICE("side")),
                                   collector_label_value(collector, SLICE("before")));
        collector->before_labels = labels_intern(collector->names, labels);
    }
    if (__builtin_add_overflow(event->weight_before, added->weight_before, &event->weight_before))
        outcome_refuse(&collector->outcome, added->sample.line, WEIGHT_LIMIT_MESSAGE);
    stack_tree_add(&collector->tree, stack_tree_child(&collector->tree, node, collector->before_labels),
                   (struct tally){ .weight = added->weight_before });
}

void collector_add(struct collector *collector, const struct added_sample *added, const uint32_t *frames,
                   size_t count)
{
    struct sample sample;

    if (UNLIKELY(collector->pause.call) && !(++collector->pause.samples % SAMPLES_BETWEEN_PAUSES))
        collector->pause.call(collector->pause.context);
    if (count > DEPTH_LIMIT) {
        outcome_refuse(&collector->outcome, added->sample.line, DEPTH_LIMIT_MESSAGE);
        return;
    }
    if (!collector_wants(collector, added)) {
        collector_leave_out(collector, added);
        return;
    }

    struct event *event = see(collector, added, &sample);
    uint32_t node = add_roots(collector, added, collector_event_node(collector, sample.labels.event));
    while (count)
        node = stack_tree_child(&collector->tree, node, frames[--count]);
    if (added->why_no_time && collector->options->weight == WEIGHT_TIME)
        event_refuse(event, added->why_no_time);
    collector_note_unit(event, &added->unit);
    collector_count(collector, event, &sample, node);
    if (UNLIKELY(added->weight_before))
        count_weight_before(collector, event, added, node);
}
