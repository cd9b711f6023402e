/* The records of a recording in the order in which they are stored, whether that is a file, a pipe or a
 * folder.
 *
 * Workers read the blocks of a file and index them, as errands. A pipe is read, and compressed records are
 * unpacked, by whoever calls. One thread at a time may do so. */
#pragma once

#include "formats/perf_data/file_header.h"
#include "formats/perf_data/parts.h"

struct recording {
    struct metadata metadata;
    struct file_header state; /* a pipe has no header, but may have a trace, a loss or a failure too */

    struct input *input; /* borrowed */
    const char *path;
    struct kept_text file; /* zero for a pipe */
    uint64_t file_size;
    struct record_stream stream;
    enum stream_result held_back; /* by recording_next() when it was only looking ahead; else STREAM_RUN */
    bool has_ended;               /* apart from `folder` */

    struct errands errands;
    struct read_ahead ahead;
    uint64_t ordered_until;
    struct parts folder;
};

enum recording_result {
    RECORDING_RUN,
    RECORDING_HORIZON,   /* all records before that time have come */
    RECORDING_NOT_READY, /* it takes an errand, or the end of one */
    RECORDING_END,
};

/* Call recording_close() even after an error. */
struct error *recording_open(struct recording *self, struct input *input, const char *path);
void recording_close(struct recording *self);

/* The run's block is valid until the next call, unless the caller holds it. Records that describe the
 * recording go to `metadata`; a caller that `is_looking_ahead` of the records that it has dealt with stops
 * before them. */
enum recording_result recording_next(struct recording *self, bool is_looking_ahead, struct record_run *run,
                                     uint64_t *horizon);

/* Whether recording_next() reads or unpacks the bytes itself. */
bool recording_is_serial(const struct recording *self);

/* NULL if there is nothing to do just now. No other function may be called until a worker has the errand. */
struct errand *recording_find_errand(struct recording *self);

/* After RECORDING_NOT_READY, if there is no errand. */
void recording_wait(struct recording *self);

/* How many bytes of its files have been used. */
uint64_t recording_position(const struct recording *self);
