/* Finds the addresses of one sample: in its call chain, its branch records or its copy of the stack. */
#pragma once

#include "formats/perf_data/parcel.h"
#include "symbols/unwinder.h"

struct located_frame {
    uint64_t address;
    const struct address_space *space; /* may be NULL */
};

/* Zero is empty. One per worker. */
struct frames {
    VECTOR(struct located_frame) list; /* leaf first */
    size_t first_branch; /* from this index on, an address is of a call itself and not a return address */
    struct unwinder unwinder;
};

enum frames_result {
    FRAMES_WHOLE,
    FRAMES_NOT_UNWOUND,    /* it has a copy of its stack, for a machine that cannot be unwound */
    FRAMES_CHAIN_NOT_SEEN, /* its user frames were deferred, and are not in the recording */
};

void frames_deinit(struct frames *frames);

/* Replaces `frames->list`. */
enum frames_result frames_collect(struct frames *frames, const struct prepared_record *prepared,
                                  struct slice record, const struct record_fields *fields);
