/* The records of a recording in the order in which they are stored, whether that is a file, a pipe or a
 * folder, compressed or not. Every size is checked. */
#pragma once

#include <zstd.h>

#include "formats/perf_data/metadata.h"
#include "input/kept_text.h"

struct record_stream {
    struct metadata metadata;
    const char *loss;      /* a static string, once something is found to be cut or corrupt */
    struct error *failure; /* of reading its bytes, which is then the cause of any loss */
    bool has_trace;        /* of hardware, such as Intel PT */
    bool has_parts;        /* data.0, data.1 and so on, which are not in time order by rounds */

    struct input *input; /* borrowed */
    const char *path;
    struct kept_text file; /* of file mode, whose description follows its records */
    uint64_t file_size;
    struct input part;
    unsigned next_part;
    uint64_t offset, end; /* of the records in `file` */
    struct buffer stored;
    size_t stored_used;
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer packed;
    bool may_hold_output;
    struct buffer unpacked;
    size_t unpacked_used;
};

/* Call record_stream_close() even after an error. */
struct error *record_stream_open(struct record_stream *stream, struct input *input, const char *path);
void record_stream_close(struct record_stream *stream);

/* Empty at the end. Valid until the next call. Records that describe the recording go to `metadata` too. */
struct slice record_stream_next(struct record_stream *stream);
