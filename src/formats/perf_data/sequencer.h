/* The serial step. perf stores one CPU's buffer after another, so records are held back and sorted as perf
 * does it, until a round has ended. Each sample then goes to a worker with what was true at its time. */
#pragma once

#include "formats/format.h"
#include "formats/perf_data/parcel.h"

struct error *sequencer_open(struct input *input, const char *path, const struct read_options *options,
                             void **context);
void sequencer_close(void *context);
/* A chunk is a struct parcel, which its parser owns. */
bool sequencer_next_chunk(void *context, size_t size, struct buffer *chunk, struct outcome *outcome);
uint64_t sequencer_position(const void *context);
