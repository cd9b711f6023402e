/* Finds the addresses of one sample: in its call chain, its branch records or its copy of the stack. */
#pragma once

#include "base/hash.h"
#include "formats/perf_data/parcel.h"
#include "symbols/unwinder.h"

struct located_frame {
    uint64_t address;
    const struct address_space *space; /* may be NULL */
};

#define RECENT_MAPPING_BITS THRESHOLD(10, 1)

struct recent_mapping {
    uint32_t space; /* its number, and so the mapping is valid as long as there are samples with that */
    const struct mapping *mapping;
};

/* Zero is empty. One per worker. */
struct frames {
    VECTOR(struct located_frame) list; /* leaf first */
    size_t first_branch; /* from this index on, an address is of a call itself and not a return address */
    struct recent_mapping recent_mappings[1 << RECENT_MAPPING_BITS];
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

/* NULL if nothing is mapped there. */
static inline const struct mapping *frames_mapping(struct frames *frames, struct located_frame frame)
{
    if (!frame.space)
        return NULL;

    uint32_t space = frame.space->number;
    struct recent_mapping *recent =
        &frames->recent_mappings[hash_to_bits((frame.address >> 17) + space, RECENT_MAPPING_BITS)];

    if (UNLIKELY(recent->space != space || frame.address < recent->mapping->start ||
                 frame.address >= recent->mapping->end)) {
        const struct mapping *mapping = address_space_find(frame.space, frame.address);

        if (!mapping)
            return NULL;
        *recent = (struct recent_mapping){ space, mapping };
    }
    return recent->mapping;
}
