/* The addresses of one sample, leaf first, each with what is mapped there. */
#pragma once

#include "formats/perf_data/sequencer.h"

struct located_frame {
    uint64_t place; /* in the mapping's image; the address if there is none */
    const struct mapping *mapping;
};

typedef VECTOR(struct located_frame) frame_vector;

/* False if the sample has a copy of its stack that cannot be unwound. */
bool frames_collect(frame_vector *frames, struct unwinder *unwinder, const struct prepared_record *prepared,
                    struct slice record, const struct record_fields *fields);
