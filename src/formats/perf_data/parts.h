/* The files data.0, data.1 and so on of perf record --threads. They have no rounds, so nothing in them tells
 * when no earlier record can follow. Workers therefore first survey each file for the times in it. The files
 * are then read side by side, a stretch at a time, always where the earliest record is still to come. */
#pragma once

#include "formats/perf_data/read_ahead.h"
#include "formats/perf_data/record_stream.h"

struct parts {
    struct read_ahead *ahead; /* borrowed, and empty at first */
    VECTOR(struct part *) files;
    size_t surveys_started;
    bool is_planned;
    VECTOR(struct stretch) plan;
    size_t ordered, fed; /* counts of stretches */
    bool is_in_stretch;
    uint64_t bytes_read;

    /* Complete at the end. */
    const char *loss;
    struct error *failure;
    bool has_trace;
};

enum parts_result {
    PARTS_RUN,
    PARTS_HORIZON, /* all records before that time have come */
    PARTS_NOT_READY,
    PARTS_END,
};

/* `path` is that of the folder or of its file `data`. Zero may be closed too. */
void parts_open(struct parts *folder, const char *path, struct read_ahead *ahead);
void parts_close(struct parts *folder);

enum parts_result parts_next(struct parts *folder, struct record_run *run, uint64_t *horizon);

/* NULL if there is nothing to do just now. */
struct errand *parts_find_errand(struct parts *folder);
