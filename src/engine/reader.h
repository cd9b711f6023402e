/* The serial step for one input: opens it, recognises it, and cuts it into chunks. One thread at a time
 * may call, but for reader_load() and reader_probe(). */
#pragma once

#include "engine/engine.h"
#include "input/input.h"

struct reader {
    struct input input;
    const struct format *format; /* NULL for an empty input */
    void *context;
    struct error *doubt; /* the refusal for an input of an unproven format, if no sample turns up */
    const char *caveat;  /* see struct format */
    size_t chunk_size;
    uint64_t position;   /* of the next chunk, in the text */
    struct buffer carry; /* of a stream: what was read beyond `position` */
    size_t starved_len;  /* so much text was too little for one record */
    _Atomic bool wants_probes;
    _Atomic uint64_t next_probe; /* where in the text */
    bool has_ended;
    struct error *error; /* why it ended early */
};

/* A chunk that is settled, but perhaps not yet in memory. It keeps its buffers from one to the next. */
struct chunk_slot {
    struct chunk chunk;
    bool is_loaded;
    struct buffer text, context;
    uint64_t boundary; /* that reader_probe() has found for the next chunk, or 0 */
};

void chunk_slot_deinit(struct chunk_slot *slot);

/* Call reader_close() even after an error. */
struct error *reader_open(struct reader *reader, const struct engine_job *job, size_t index);
void reader_close(struct reader *reader);

/* Settles the next chunk. Must not be called once `has_ended`. After a chunk
 * that is CHUNK_OPEN, the next call must be reader_resume(). */
void reader_take_chunk(struct reader *reader, struct chunk_slot *slot, struct outcome *outcome);

/* Says how much of an open chunk was parsed. False if what is left is one line that is past the limit. */
bool reader_resume(struct reader *reader, const struct chunk_slot *slot, size_t parsed);

/* Reads the range of a slot that is not loaded. Any number of threads may call at once. */
struct error *reader_load(const struct reader *reader, struct chunk_slot *slot);

/* Spends a slot that is done with on finding a boundary for its next turn, which is then much shorter. Any
 * number of threads may call at once. */
void reader_probe(struct reader *reader, struct chunk_slot *slot);

/* In place of all that, after a whole_reader has had the input. */
void reader_end_whole(struct reader *reader);

/* How far it has come, in bytes of the file. */
uint64_t reader_progress(const struct reader *reader);
