/* What a recording in file mode has before and after its records. */
#pragma once

#include "formats/perf_data/metadata.h"
#include "input/kept_text.h"

struct file_header {
    uint64_t start, end;   /* of the records */
    bool has_trace;        /* of hardware, such as Intel PT */
    bool has_parts;        /* data.0, data.1 and so on */
    const char *loss;      /* a static string, if something is cut */
    struct error *failure; /* of reading its bytes, which is then the cause of any loss */
};

/* Adds to `header`, which starts as zero but for an earlier failure, and to `metadata`. */
struct error *file_header_read(struct file_header *header, const struct kept_text *file, uint64_t file_size,
                               struct metadata *metadata);
