/* From the frame lines of a sample to a node of the tree. This is the hot path. */
#pragma once

#include "base/scan.h"
#include "base/threshold.h"
#include "formats/perf/perf_caller_cache.h"
#include "formats/perf/perf_line.h"
#include "formats/perf/perf_names.h"

/* The tree node that a call chain has reached at one of its lines. */
struct chain_step {
    uint32_t len_to_finish; /* from the line's start to the chain's end */
    uint32_t node, depth;
};

/* The last call chain of a thread that was read line by line. The next one mostly ends in the same bytes,
 * which need no second reading. */
struct chain_memo {
    struct slice text;
    VECTOR(struct chain_step) steps; /* one per line, from the root */
    bool is_latest;                  /* no later chain of the thread was found in the caller cache */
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
    fingerprint print;      /* of the part on which the names depend, and of the variant */
    uint32_t variant;       /* what else they depend on */
    uint32_t len_to_finish; /* from the line's start to the chain's end */
};

struct perf_stack {
    struct perf_namer namer;
    const struct scanner *scanner;
    const struct perf_layout *layout;
    struct slice
        chunk; /* set by the parser: the text in which the lines lie, for loads that pass their ends */
    bool shows_addresses, marks_modules, needs_details;
    bool keeps_functions;            /* see perf_needs_only_functions() */
    VECTOR(struct frame_line) lines; /* leaf first */
    id_vector line_ends;
    id_vector frames; /* also leaf first */
    struct fingerprint_key key;
    struct fingerprint_cache named; /* the frames of each line, caller first */
    struct caller_cache callers;
    struct slice chain; /* the last that perf_stack_resolve_chain() has read */
    uint32_t
        known_callers; /* the node above its leaf line, or STACK_NONE if the thread's memo has its steps */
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
