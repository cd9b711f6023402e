/* One thread's buffer, parser and tables. */
#pragma once

#include "engine/engine.h"
#include "engine/input_queue.h"

struct worker {
    const struct engine_job *job;
    _Atomic uint64_t *bytes_done;
    size_t node_share; /* a tree with more nodes goes to the merger */
    size_t node_share_max;
    struct open_input *input; /* the input that it is reading now */
    struct chunk_slot slot;
    struct collector collector;
    range_vector unmoved;        /* the samples that point into the collector's tree */
    const struct format *format; /* of `parser` */
    void *parser;
};

void worker_init(struct worker *worker, const struct engine_job *job, _Atomic uint64_t *bytes_done);
void worker_deinit(struct worker *worker);

/* Parses chunks until the input has none left, and gives all it has to the input's merger. False if it has
 * stopped early, as the names have outgrown the job's limit. */
bool worker_read_input(struct worker *worker, struct open_input *input);
