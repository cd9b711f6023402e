/* The serial step for one input: opens it, recognises it, and cuts it into chunks. One thread at a time
 * may call, but for reader_load() and reader_probe(). */
#pragma once

#include "engine/engine.h"
#include "input/input.h"

struct reader {
    struct input input;
    const struct format *format; /* NULL for an empty input */
    void *context;
    struct error *doubt; /* if the format is only a guess: the error to give should no sample be found */
    const char *caveat;  /* see struct format */
    size_t chunk_size;
    uint64_t position;   /* of the next chunk, in the text */
    struct buffer carry; /* of a stream: what was read beyond `position` */
    size_t starved_len;  /* the length of text that last ended inside a record; twice that is read next */
    _Atomic bool wants_probes;
    _Atomic uint64_t next_probe; /* the offset in the text at which reader_probe() looks next */
    bool is_live;                /* text is passed on as it comes, and not once a chunk is full */
    bool has_ended;
    struct error *error; /* why it ended early */
};

/* A worker's current chunk. Its range is fixed, but its bytes may not be read yet. The buffers are reused for
 * the next chunk. */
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

/* Decides where the next chunk ends, and puts the chunk in `slot`. Must not be called once `has_ended`. After
 * a chunk that is CHUNK_OPEN, the next call must be reader_resume(). */
void reader_take_chunk(struct reader *reader, struct chunk_slot *slot, struct outcome *outcome);

/* Tells the reader how many bytes of a CHUNK_OPEN chunk were parsed; the rest starts the next chunk. False if
 * the unfinished last line is longer than LINE_LIMIT. */
bool reader_resume(struct reader *reader, const struct chunk_slot *slot, size_t parsed);

/* Reads the range of a slot that is not loaded. Any number of threads may call at once. */
struct error *reader_load(const struct reader *reader, struct chunk_slot *slot);

/* Looks ahead in a plain file for a sample boundary at which this worker's next chunk can end, so that
 * reader_take_chunk() need not search while other workers wait. Overwrites the slot's text. Any number of
 * threads may call at once. */
void reader_probe(struct reader *reader, struct chunk_slot *slot);

/* For a format that reads its input whole, with no chunks: marks the input as ended once it has done so. */
void reader_end_whole(struct reader *reader);

/* How many bytes of the file have been read, before decompression. */
uint64_t reader_progress(const struct reader *reader);
