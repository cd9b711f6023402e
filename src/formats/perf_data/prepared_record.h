/* What the serial step hands to a worker: a sample with what was true at its time. */
#pragma once

#include "formats/perf_data/address_space.h"
#include "formats/perf_data/record.h"

/* A chunk is a series of these, each followed by its record and then by its deferred call chain. */
struct prepared_record {
    const struct attr *attr;             /* gives the record's layout */
    const struct attr *event;            /* what it counts for; not `attr` for a member of a group */
    struct address_space *user, *kernel; /* the worker releases them */
    uint64_t period, number, start_time;
    int32_t pid, tid;
    uint32_t len, deferred_len;
    char comm[16];
};
