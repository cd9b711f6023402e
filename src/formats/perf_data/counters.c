#include "formats/perf_data/counters.h"

void counters_deinit(struct counters *counters)
{
    id_map_deinit(&counters->id_numbers);
    id_map_deinit(&counters->thread_indexes);
    id_map_deinit(&counters->value_indexes);
    vector_deinit(&counters->thread_numbers);
    vector_deinit(&counters->values);
}

static uint32_t thread_number(struct counters *counters, int32_t tid)
{
    id_vector *numbers = &counters->thread_numbers;
    uint32_t index = id_map_intern(&counters->thread_indexes, (uint32_t)tid, (uint32_t)numbers->len + 1) - 1;

    if (index >= numbers->len)
        vector_push(numbers, ++counters->last_number);
    return numbers->items[index];
}

uint64_t counters_advance(struct counters *counters, uint64_t id, int32_t tid, uint64_t value)
{
    /* An id that is new adds a value too, so no two ids get the same number. */
    uint32_t next = (uint32_t)counters->values.len + 1;
    uint64_t key =
        (uint64_t)id_map_intern(&counters->id_numbers, id, next) << 32 | thread_number(counters, tid);
    uint32_t index = id_map_intern(&counters->value_indexes, key, next) - 1;

    if (index >= counters->values.len)
        vector_push(&counters->values, 0);

    uint64_t last = counters->values.items[index];
    counters->values.items[index] = value;
    /* A counter that has fallen was started again from zero. */
    return value >= last ? value - last : value;
}

void counters_start_thread(struct counters *counters, int32_t tid)
{
    uint32_t index = id_map_get(&counters->thread_indexes, (uint32_t)tid);

    if (index)
        counters->thread_numbers.items[index - 1] = ++counters->last_number;
}
