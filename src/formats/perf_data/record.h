/* The layout of perf's records, which depends on the event that each belongs to. */
#pragma once

#include <linux/perf_event.h>

#include "base/bytes.h"

/* The types that only the perf tool writes, and bits that older kernel headers lack. */
enum {
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_DEFERRED_CHAIN = 22,
    READ_FORMAT_LOST = 1 << 4,
    BRANCH_HAS_INDEX = 1 << 17,
    BRANCH_HAS_COUNTERS = 1 << 19,
    MISC_HAS_BUILD_ID = 1 << 14,
};

#define RECORD_HEADER_LEN 8

struct attr {
    uint32_t type;
    uint64_t config, period, sample_type, read_format, branch_type, user_registers;
    bool has_trailer, excludes_user, excludes_kernel;
    bool has_monotonic_clock; /* as after perf record -k mono */
    unsigned precision;
    bool is_in_use; /* by workers, so its name must stay */
    const char *name;
};

struct record_fields {
    uint64_t ip, time, period;
    int32_t pid, tid, cpu;
    struct slice counters, chain, raw, registers, stack;
    bool has_64_bit_registers;
};

static inline uint32_t record_type(struct slice record)
{
    return (uint32_t)number_at(record, 0, 4);
}

static inline unsigned record_misc(struct slice record)
{
    return (unsigned)number_at(record, 4, 2);
}

struct attr attr_decode(struct slice bytes);

/* The id of the event that a record belongs to, or 0. Its place is the same for all of a file's events. */
uint64_t record_event_id(const struct attr *any, struct slice record);

/* Of a sample, or of another record's trailer. False if the record is too short. */
bool record_decode(const struct attr *attr, struct slice record, struct record_fields *fields);

/* Takes the next value and id off a sample's `counters`. */
bool record_take_counter(const struct attr *attr, struct slice *counters, uint64_t *value, uint64_t *id);
