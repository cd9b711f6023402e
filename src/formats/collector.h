/* Where a parser puts what it reads. Each worker has one, and nothing in it takes a lock but `names`.
 *
 * Most parsers need only the first half of this file: they turn names into ids and call collector_add(),
 * which applies the user's options. A parser whose speed matters most walks the tree itself, with the second
 * half. */
#pragma once

#include "base/limits.h"
#include "formats/read_options.h"
#include "profile/frame_cache.h"
#include "profile/outcome.h"
#include "profile/timeline.h"

#define RECENT_LABELS 16

struct collector {
    const struct read_options *options;
    struct name_table *names;
    struct frame_cache cache; /* outlives inputs, so keys of two formats must differ in their variant */
    struct stack_tree tree;   /* may be emptied between two chunks */
    struct outcome outcome;   /* of the current chunk */
    VECTOR(struct timed_sample) timed; /* likewise */
    size_t input;
    const char *const *field_hints; /* of the current format */
    struct buffer text;             /* for putting names together */
    id_vector frames;               /* for a parser to gather a stack in */

    /* If set, collector_add() calls it now and then, so that a reader with no chunks needs no more memory. */
    struct collector_pause {
        void (*call)(void *context);
        void *context;
        unsigned samples;
    } pause;
    struct recent_labels {
        struct labels labels;
        uint32_t id;
    } recent_labels[RECENT_LABELS];
    uint32_t before_labels; /* that mark a weight before in a comparison; 0 until one is read */
};

/* The low bits of a frame_key's variant. The bits above are the format's own. */
enum key_kind {
    KEY_NAME,
    KEY_RECORD,
    KEY_COMM_VERDICT,
    KEY_PERF_DETAILS,
    KEY_ADDRESS,
    KEY_JAVA_FRAME,
    KEY_LABEL_VALUE,
    KEY_AGGREGATED_FRAME,
    KEY_KIND_END = 16,
};

void collector_init(struct collector *collector, const struct read_options *options, struct name_table *names,
                    size_t cache_budget);
void collector_deinit(struct collector *collector);

/* The id of an event, or of a frame of which only the name is known. A `;` becomes `:` and a line end a
 * space. */
uint32_t collector_name(struct collector *collector, struct slice name);

/* What an input says of a frame. Only the name must be there. */
struct frame_text {
    struct slice name;     /* with no line or mark */
    struct slice function; /* if the name is a tidied or shortened form of it */
    struct slice module;
    struct slice source; /* FILE:LINE */
    enum frame_kind kind;
};

/* The id of that frame, with the line and the mark that the user has asked for, and the details that are
 * needed. */
uint32_t collector_frame(struct collector *collector, const struct frame_text *text);

/* A sample for collector_add(). Texts that the input does not have stay zero. */
struct added_sample {
    struct sample sample;
    struct slice event;
    struct weight_unit unit;
    uint64_t weight_before; /* of a line of a comparison, whose `sample` has the weight after */
    /* Why it cannot be weighed by time, in case that is asked for: a static string, or NULL if it can. */
    const char *why_no_time;
    struct slice comm;   /* its thread's name */
    struct slice root;   /* if that is not the comm, with the ids that --pid and --tid add */
    struct slice state;  /* a frame to put below the root */
    uint64_t start_time; /* of the input's first sample, from which --time +N counts */
    /* Its event is not the format's default. It then counts only if the user names it, or if it is the
     * commonest in an input that has only such events. */
    bool is_secondary;
    bool has_no_root; /* although it has a comm */
};

/* Counts a sample, if it is of a wanted event and passes the filters. `frames` start with the leaf. */
void collector_add(struct collector *collector, const struct added_sample *added, const uint32_t *frames,
                   size_t count);

/* For a parser that leaves out samples for reasons of its own: whether collector_add() would count this one,
 * and what to call in its place. */
bool collector_wants(struct collector *collector, const struct added_sample *added);
void collector_leave_out(struct collector *collector, const struct added_sample *added);

/* ---- The steps of collector_add() ---- */

/* The id of a frame with the fields that are needed. One that is still to be symbolised keeps all. */
uint32_t collector_intern_frame(struct collector *collector, struct frame frame);

/* What the user wants after the name of such a frame: "_[k]", "_[j]" or "". */
const char *collector_mark(const struct collector *collector, enum frame_kind kind);

/* The root frame of a thread, with the ids that --pid and --tid add. */
uint32_t collector_root(struct collector *collector, struct slice name, int32_t pid, int32_t tid);

/* The id of a text as it stands, such as a module's path or a label's value. */
uint32_t collector_label_value(struct collector *collector, struct slice text);

/* The id of a comm for a label. As in a root frame a `;` becomes `:`, but line ends stay. */
uint32_t collector_comm(struct collector *collector, struct slice comm);

/* Whether labels that are texts, such as the comm, are of any use. */
static inline bool collector_keeps_labels(const struct collector *collector)
{
    return collector->options->needs.timeline || collector->options->needs.labels;
}

/* The id of the labels that a timeline keeps. */
uint32_t collector_thread_labels(struct collector *collector, struct labels labels);

/* The node below a sample's leaf that has the labels by which samples are kept apart. */
uint32_t collector_add_labels(struct collector *collector, const struct sample *sample, uint32_t leaf);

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
    struct event *event = event_table_get(&collector->outcome.events, sample->labels.event, position);

    if (UNLIKELY(__builtin_add_overflow(event->seen, sample->amount.samples, &event->seen)))
        outcome_refuse(&collector->outcome, sample->line, WEIGHT_LIMIT_MESSAGE);
    event->is_chosen |= is_event_wanted;
    return event;
}

/* Says what the weight of a sample that counts is in. */
static inline void collector_note_unit(struct event *event, const struct weight_unit *unit)
{
    if (UNLIKELY(event->units.first.name.data != unit->name.data || event->units.first.kind != unit->kind))
        unit_set_add(&event->units, *unit);
}

/* Whether a sample passes the filters. One that lacks what a filter asks for refuses its input.
 * `start_time` is that of the input's first sample. */
bool collector_admits(struct collector *collector, const struct sample *sample, uint64_t start_time);

/* Likewise for its thread's name, which is NULL if there is none. */
bool collector_admits_comm(struct collector *collector, const struct slice *comm);

/* Counts a sample that collector_see() has answered with `event`. */
static inline void collector_count(struct collector *collector, struct event *event,
                                   const struct sample *sample, uint32_t node)
{
    const struct needs *needs = &collector->options->needs;

    if (UNLIKELY(collector->tree.nodes.items[node].parent == STACK_ROOT))
        node = stack_tree_child(&collector->tree, node, collector_name(collector, SLICE("[unknown]")));
    if (UNLIKELY(needs->labels))
        node = collector_add_labels(collector, sample, node);
    if (UNLIKELY(needs->timeline || sample->kind != SAMPLE_PLAIN)) {
        collector_record(collector, sample, node);
        if (sample->kind != SAMPLE_PLAIN)
            return;
    }
    if (UNLIKELY(__builtin_add_overflow(event->weight, sample->amount.weight, &event->weight) ||
                 (sample->amount.millionths && !++event->weight)))
        outcome_refuse(&collector->outcome, sample->line, WEIGHT_LIMIT_MESSAGE);
    stack_tree_add(&collector->tree, node, sample->amount);
}
