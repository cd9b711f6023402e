/* The addresses of one sample, leaf first, each with the space that it lies in. */
#pragma once

#include "formats/perf_data/sequencer.h"

struct located_frame {
    uint64_t address;
    const struct address_space *space; /* may be NULL */
};

typedef VECTOR(struct located_frame) frame_vector;

/* False if the sample has a copy of its stack that cannot be unwound. */
bool frames_collect(frame_vector *frames, struct unwinder *unwinder, const struct prepared_record *prepared,
                    struct slice record, const struct record_fields *fields);
