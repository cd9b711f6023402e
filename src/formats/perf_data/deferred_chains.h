/* With --call-graph fp,defer a sample has a cookie in place of its user frames. The kernel writes them once,
 * with that cookie, when the thread is about to return to user space. Until then its samples are held here.
 */
#pragma once

#include "base/buffer.h"
#include "base/id_map.h"
#include "base/vector.h"
#include "formats/perf_data/parcel.h"

struct deferred_chains {
    uint64_t *last_number; /* that a sample has been given; the rest starts as zero */
    struct id_map indexes; /* by tid, plus 1 */
    VECTOR(struct deferring_thread) threads;
};

void deferred_chains_deinit(struct deferred_chains *chains);

/* Each of these adds to `parcel` the samples that need wait no longer. */

void deferred_chains_add_sample(struct deferred_chains *chains, struct prepared_record sample,
                                struct slice record, uint64_t cookie, struct parcel *parcel);

/* `now` has the tid, and the comm and user space at the chain's time, which an exec may have changed. */
void deferred_chains_add_chain(struct deferred_chains *chains, const struct prepared_record *now,
                               uint64_t cookie, struct slice chain, struct parcel *parcel);

/* Samples whose chain never came go without it. */
void deferred_chains_finish(struct deferred_chains *chains, struct parcel *parcel);
