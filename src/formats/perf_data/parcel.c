#include "formats/perf_data/parcel.h"

void parcel_deinit(struct parcel *parcel)
{
    vector_for_each (block, &parcel->blocks)
        block_release(*block);
    vector_for_each (space, &parcel->spaces)
        address_space_release(*space);
    vector_deinit(&parcel->blocks);
    vector_deinit(&parcel->spaces);
    arena_deinit(&parcel->copies);
}

void parcel_add_copy(struct parcel *parcel, struct prepared_record sample, struct slice record,
                     struct slice chain)
{
    sample.record = arena_copy(&parcel->copies, record).data;
    sample.deferred_chain = arena_copy(&parcel->copies, chain).data;
    sample.deferred_len = (uint16_t)chain.len;
    *parcel_next_sample(parcel) = sample;
    parcel_add(parcel, &sample);
}

void parcel_close(struct parcel *parcel)
{
    buffer_append(parcel->samples, (struct slice){ (const char *)parcel, sizeof(*parcel) });
}

size_t parcel_open(struct slice chunk, struct parcel *parcel, const struct prepared_record **samples)
{
    memcpy(parcel, slice_end(chunk) - sizeof(*parcel), sizeof(*parcel));
    *samples = (const void *)chunk.data;
    return (chunk.len - sizeof(*parcel)) / sizeof(**samples);
}
