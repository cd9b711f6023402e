/* Turns the stacks among a chunk's constants into frames. */
#pragma once

#include "formats/jfr/constants.h"
#include "formats/jfr/repeats.h"

#define JFR_FRAME_TYPES_CACHED 16

struct jfr_stacks {
    struct collector *collector;
    struct jfr_constants *constants;

    /* The rest holds for one chunk. */
    bool has_native_code; /* as async-profiler records it; the JDK's `Native` frames are Java methods */
    const struct jfr_type *trace_type, *frame_type; /* which the next four were found for */
    size_t frames_field, method_field, line_field, kind_field;
    uint8_t codes[JFR_FRAME_TYPES_CACHED]; /* by the key of a frame type: its enum code_kind plus 1 */
    struct jfr_pool *method_pool;
    VECTOR(struct jfr_method) methods; /* by their index in that pool */
    struct id_map frames_with_lines;
    bool uses_repeats;
    struct jfr_repeats repeats; /* the bytes of a frame's method and type, to its id */

    VECTOR(uint64_t) numbers;
    struct buffer class_name, name, function, source;
};

/* What a stack says besides its frames. */
struct jfr_stack_facts {
    bool waits;          /* in one of its frames; known only if the user asks for states */
    const char *refusal; /* why it cannot be read, or NULL */
};

void jfr_stacks_deinit(struct jfr_stacks *stacks);

/* Call it when the constants of another chunk have been loaded. */
void jfr_stacks_start_chunk(struct jfr_stacks *stacks);

/* Puts the frames into the collector's `frames`, leaf first. A stack that is absent has none. */
struct jfr_stack_facts jfr_stacks_read(struct jfr_stacks *stacks, struct jfr_value trace);
