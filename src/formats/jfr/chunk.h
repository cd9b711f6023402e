/* A recording is a row of chunks. Each has its own types and constants, so one worker reads it alone.
 *
 * A chunk is a header and a row of records, each of which starts with its size and its type. The header
 * points at the last record of metadata and the last of constants, which come after the events that need
 * them. So a chunk from a stream is held in memory, while a file is read through a small window. */
#pragma once

#include "formats/format.h"

#define JFR_HEADER_LEN 68
/* Of a chunk that comes from a stream, and of the constants of any chunk. */
#define JFR_HELD_LIMIT (2048 * MIB)

/* The other types of records are events. */
enum {
    JFR_RECORD_METADATA,
    JFR_RECORD_CONSTANTS,
};

struct jfr_clock {
    uint64_t start_time; /* nanoseconds since 1970 */
    uint64_t start_ticks, ticks_per_second;
};

/* What the chunk reader hands to a worker. Places count from the start of the header. */
struct jfr_chunk {
    uint64_t offset; /* in the input */
    uint64_t len;    /* as far as the input has it */
    uint64_t constants_place, metadata_place;
    struct jfr_clock clock;
    uint64_t recording_start; /* the start time of the input's first chunk */
    bool is_cut;              /* so the two places may lie beyond it */

    const struct input *file; /* to read it from, or NULL if it is held */
    VECTOR(char) held;        /* mapped: see base/mapped.h */
};

bool jfr_recognise(struct source *bytes);

/* The functions of a chunk_reader. A chunk's text is empty or a struct jfr_chunk, which its parser owns. */
struct error *jfr_chunks_open(struct input *input, const char *path, const struct read_options *options,
                              void **context);
bool jfr_chunks_next(void *context, size_t size, struct buffer *text, struct outcome *outcome);
uint64_t jfr_chunks_position(const void *context);
void jfr_chunks_close(void *context);

void jfr_chunk_deinit(struct jfr_chunk *chunk);
