/* Where a parser puts what it reads. Each worker has one, and nothing in it takes a lock but `names`. */
#pragma once

#include "base/limits.h"
#include "formats/findings.h"
#include "formats/read_options.h"
#include "profile/frame_cache.h"
#include "profile/name_table.h"
#include "profile/timeline.h"

struct collector {
    const struct read_options *options;
    struct name_table *names;
    struct frame_cache cache;      /* outlives inputs, so keys of two formats must differ in their variant */
    struct stack_tree tree;        /* may be emptied between two chunks */
    struct findings findings;      /* of the current chunk */
    VECTOR(struct moment) moments; /* likewise */
    size_t input;
    const char *const *field_hints; /* of the current format */
};

/* The low bits of a frame_key's variant. The bits above are the format's own. */
enum key_kind {
    KEY_NAME,
    KEY_BYTES,
    KEY_COMM_VERDICT,
    KEY_PERF_FRAME,
    KEY_PERF_SITE,
    KEY_ADDRESS,
    KEY_JAVA_FRAME,
    KEY_KIND_END = 8,
};

void collector_init(struct collector *collector, const struct read_options *options, struct name_table *names,
                    size_t cache_budget);
void collector_deinit(struct collector *collector);

/* The id of a name, through the cache. A `;` in it becomes `:`. */
uint32_t collector_name(struct collector *collector, struct slice name);

/* Likewise, for a frame that is no function, such as a thread's name. */
uint32_t collector_root_name(struct collector *collector, struct slice name);

/* For a report: the node below a sample's leaf that tells where the sample is from. */
uint32_t collector_add_origin(struct collector *collector, const struct sample *sample, uint32_t leaf);

uint32_t collector_task(struct collector *collector, struct task task);

/* Puts a sample on the timeline, where one that does not count has STACK_NONE. collector_count() does so
 * by itself. */
void collector_record(struct collector *collector, const struct sample *sample, uint32_t node);

/* The node below which the stacks of an event lie. */
static inline uint32_t collector_event_node(struct collector *collector, uint32_t event)
{
    return stack_tree_child(&collector->tree, STACK_ROOT, event);
}

/* Every sample comes here, whether it counts or not. The result is valid until the next call. */
static inline struct event *collector_see(struct collector *collector, const struct sample *sample,
                                          bool is_event_wanted)
{
    struct position position = { collector->input, sample->offset };
    struct event *event = event_table_get(&collector->findings.events, sample->event, position);

    if (UNLIKELY(__builtin_add_overflow(event->seen, sample->amount.samples, &event->seen)))
        findings_refuse(&collector->findings, sample->line, WEIGHT_LIMIT_MESSAGE);
    event->is_chosen |= is_event_wanted;
    return event;
}

/* Whether a sample passes the filters. One that lacks what a filter asks for refuses its input.
 * `origin` is the time of the input's first sample. */
bool collector_admits(struct collector *collector, const struct sample *sample, uint64_t origin);

/* Likewise for its thread's name, which is NULL if there is none. */
bool collector_admits_comm(struct collector *collector, const struct slice *comm);

/* Counts a sample that collector_see() has answered with `event`. */
static inline void collector_count(struct collector *collector, struct event *event,
                                   const struct sample *sample, uint32_t node)
{
    if (UNLIKELY(collector->tree.nodes.items[node].parent == STACK_ROOT))
        node = stack_tree_child(&collector->tree, node, collector_name(collector, SLICE("[unknown]")));
    if (UNLIKELY(collector->options->is_report))
        node = collector_add_origin(collector, sample, node);
    if (UNLIKELY(collector->options->keeps_timeline || sample->kind != SAMPLE_PLAIN)) {
        collector_record(collector, sample, node);
        if (sample->kind != SAMPLE_PLAIN)
            return;
    }
    if (UNLIKELY(__builtin_add_overflow(event->weight, sample->amount.weight, &event->weight) ||
                 (sample->amount.millionths && !++event->weight)))
        findings_refuse(&collector->findings, sample->line, WEIGHT_LIMIT_MESSAGE);
    stack_tree_add(&collector->tree, node, sample->amount);
}
