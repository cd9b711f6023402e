/* The serial step. perf stores one CPU's buffer after another, so records are held back and sorted as perf
 * does it, until a round has ended. Each sample then goes to a worker with what was true at its time. */
#pragma once

#include "formats/format.h"
#include "formats/perf_data/machine.h"
#include "symbols/unwinder.h"

/* A chunk is a series of these, each followed by its record. */
struct prepared_record {
    const struct attr *attr;              /* lays the record out */
    const struct attr *event;             /* differs from it for a member of a group */
    struct address_space *user, *kernel;  /* held for the worker */
    const struct unwind_machine *machine; /* NULL if stacks of the recording's kind cannot be unwound */
    uint64_t period, number, start_time;
    uint32_t len;
    char comm[16];
};

struct error *sequencer_open(struct input *input, const char *path, const struct read_options *options,
                             void **context);
void sequencer_close(void *context);
bool sequencer_next_chunk(void *context, size_t size, struct buffer *chunk, struct outcome *outcome);
