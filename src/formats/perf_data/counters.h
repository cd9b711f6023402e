/* The last value of each counter that samples read, as with -e '{A,B}:S'. Zero is empty. */
#pragma once

#include "base/id_map.h"
#include "base/vector.h"

/* For a counter that all threads share. */
#define COUNTER_SHARED (-1)

struct counters {
    struct id_map id_numbers, thread_indexes, value_indexes;
    id_vector thread_numbers; /* a tid that is used again gets a new number */
    uint32_t last_number;
    VECTOR(uint64_t) values;
};

void counters_deinit(struct counters *counters);

/* Stores `value`, and returns how far the counter has risen. */
uint64_t counters_advance(struct counters *counters, uint64_t id, int32_t tid, uint64_t value);

/* A new thread's counters start at zero, even if an earlier thread had its tid. */
void counters_start_thread(struct counters *counters, int32_t tid);
