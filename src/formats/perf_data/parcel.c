#include "formats/perf_data/parcel.h"

void parcel_deinit(struct parcel *parcel)
{
    vector_for_each (block, &parcel->blocks)
        block_release(*block);
    vector_for_each (space, &parcel->spaces)
        address_space_release(*space);
    vector_deinit(&parcel->samples);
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
    parcel_add(parcel, &sample);
}
