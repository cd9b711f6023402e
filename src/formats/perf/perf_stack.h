/* From the frame lines of a sample to a node of the tree. This is the hot path. */
#pragma once

#include "base/scan.h"
#include "base/threshold.h"
#include "formats/perf/perf_caller_cache.h"
#include "formats/perf/perf_line.h"
#include "formats/perf/perf_names.h"

/* A thread's last call chain. Its next one mostly ends in the same bytes, which need no second reading. */
struct chain_memo {
    struct slice text;
    step_vector steps; /* one per line, from the root */
};

/* What is worked out from a header, kept for the thread's next sample. Slices and nodes are valid within one
 * chunk. */
struct perf_thread {
    uint64_t chunk_number;
    struct slice comm, printed_event;
    int32_t pid, tid;
    bool has_fields, is_java;
    bool is_wanted; /* by its event and its name */
    struct perf_event event;
    uint32_t comm_label, labels; /* ids, where labels are kept */
    uint32_t root;               /* the node that its stacks hang from */
    struct chain_memo memo;
};

struct frame_line {
    struct slice text;      /* from the address on, and over its source line if details are needed */
    struct frame_key key;   /* the part of it on which the names depend */
    uint32_t len_to_finish; /* from the line's start to the chain's end */
};

struct perf_stack {
    struct perf_namer namer;
    const struct scanner *scanner;
    const struct perf_layout *layout;
    bool marks_modules;
    bool keeps_functions;            /* see perf_needs_only_functions() */
    VECTOR(struct frame_line) lines; /* leaf first */
    id_vector frames;                /* also leaf first */
    struct caller_cache callers;
    uint64_t tree_generation; /* of the tree whose nodes `callers` refers to */
    uint64_t chunk_number;
    struct perf_thread threads[THRESHOLD(128, 4)]; /* indexed by tid; a collision replaces the entry */
};

/* How to get the fields that filters need, by enum sample_field. */
extern const char *const perf_field_hints[];

void perf_stack_init(struct perf_stack *stack, struct collector *collector);
void perf_stack_deinit(struct perf_stack *stack);

void perf_stack_start_chunk(struct perf_stack *stack, const struct perf_layout *layout);

struct perf_thread *perf_stack_thread(struct perf_stack *stack, const struct perf_header *header);

static inline void perf_thread_label(const struct perf_thread *thread, struct sample *sample)
{
    sample->labels.event = thread->event.name;
    sample->labels.comm = thread->comm_label;
    sample->thread_labels = thread->labels;
}

struct stack_end {
    uint32_t node;
    size_t depth; /* past DEPTH_LIMIT, the node is meaningless */
};

/* The general way: push each frame's text, from its address on, and then resolve them. */
void perf_stack_push(struct perf_stack *stack, struct slice text);
struct stack_end perf_stack_resolve(struct perf_stack *stack, const struct perf_thread *thread);

/* The fast way. Returns how many lines `chain` has, or 0 if one of them is not a plain frame. */
size_t perf_stack_resolve_chain(struct perf_stack *stack, struct perf_thread *thread, struct slice chain,
                                struct stack_end *end);
