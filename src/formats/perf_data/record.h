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
    MISC_DROPPED_BY_FILTER = 1 << 15,
};

#define RECORD_HEADER_LEN 8
#define BRANCH_LEN 24
/* In a call chain, this is followed by a cookie in place of the user frames. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
/* Waits that perf record --off-cpu has summed over the whole recording have times from here on. */
#define SUMMED_WAIT_TIME (UINT64_MAX << 32 & INT64_MAX)

/* Where sched_switch has its fields in a sample's raw data, and what the bits of prev_state mean. */
struct switch_layout {
    uint16_t previous_at, state_at, next_at;
    uint32_t waiting_states, exit_states;
};

/* Offsets among the fields of fixed size, with which a sample starts and any other record ends. */
struct field_places {
    uint8_t ip, ids, time, cpu, period; /* FIELD_ABSENT for one that is not there */
    uint8_t len;
};

#define FIELD_ABSENT UINT8_MAX

struct attr {
    uint32_t type;
    uint64_t config, period, sample_type, read_format, branch_type, user_registers;
    struct field_places in_sample, in_trailer;
    uint8_t user_register_count;
    bool has_trailer, excludes_user, excludes_kernel;
    bool has_monotonic_clock; /* as after perf record -k mono */
    unsigned precision;
    bool defers_chain;
    bool counts_per_thread; /* each thread has its own copy of the counters that samples read */
    bool is_wait_in_raw;    /* the newer layout of perf record --off-cpu */
    bool has_recorded_name;
    bool is_in_use; /* workers may be reading it, so nothing in it may change */
    const char *name;
    struct switch_layout switch_layout;   /* zero if the recording has not given it */
    const struct unwind_machine *machine; /* NULL if its stacks cannot be unwound */
};

struct record_fields {
    uint64_t ip, time, period;
    int32_t pid, tid, cpu;
    struct slice counters, chain, raw, branches, registers, stack;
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

static inline size_t record_size(struct slice record)
{
    return number_at(record, 6, 2);
}

/* Empty if the record is cut, or its size is too small to be one. */
static inline struct slice record_at_head(struct slice bytes)
{
    size_t size = record_size(bytes);

    return slice_head(bytes, size >= RECORD_HEADER_LEN && size <= bytes.len ? size : 0);
}

/* Whether it matters which samples come before and after a record of the kernel's. */
static inline bool record_has_a_place(uint32_t type)
{
    return type < RECORD_ATTR && type != PERF_RECORD_LOST && type != PERF_RECORD_LOST_SAMPLES;
}

struct attr attr_decode(struct slice bytes);

/* The id of the event that a record belongs to, or 0. Its place is the same for all of a file's events. */
uint64_t record_event_id(const struct attr *any, struct slice record);

/* Of a sample, or of another record's trailer. False if the record is too short. */
bool record_decode(const struct attr *attr, struct slice record, struct record_fields *fields);

/* The cookie that stands for a sample's user frames, or 0. */
static inline uint64_t record_chain_cookie(struct slice chain)
{
    bool is_deferred = chain.len >= 16 && number_at(chain, chain.len - 16, 8) == CONTEXT_USER_DEFERRED;

    return is_deferred ? number_at(chain, chain.len - 8, 8) : 0;
}

/* Takes the next value and id off a sample's `counters`. */
bool record_take_counter(const struct attr *attr, struct slice *counters, uint64_t *value, uint64_t *id);
