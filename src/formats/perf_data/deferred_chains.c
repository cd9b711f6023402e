#include "formats/perf_data/deferred_chains.h"

struct deferring_thread {
    struct buffer held; /* each sample, which holds its address spaces, and then its record */
    uint64_t held_cookie;
    /* A sample may still come after its chain, just before the thread returns. */
    struct buffer last_chain;
    uint64_t last_cookie;
};

static struct deferring_thread *find_thread(struct deferred_chains *chains, int32_t tid)
{
    uint32_t index = id_map_intern(&chains->indexes, (uint32_t)tid, (uint32_t)chains->threads.len + 1) - 1;

    if (index >= chains->threads.len)
        vector_push(&chains->threads, (struct deferring_thread){ 0 });
    return &chains->threads.items[index];
}

static bool take_sample(struct slice *held, struct prepared_record *sample, struct slice *record)
{
    if (!held->len)
        return false;
    memcpy(sample, held->data, sizeof(*sample));
    *record = slice_head(slice_skip(*held, sizeof(*sample)), sample->len);
    *held = slice_skip(*held, sizeof(*sample) + sample->len);
    return true;
}

void deferred_chains_deinit(struct deferred_chains *chains)
{
    vector_for_each (thread, &chains->threads) {
        struct prepared_record sample;

        for (struct slice held = buffer_slice(&thread->held), record; take_sample(&held, &sample, &record);) {
            address_space_release(sample.user);
            address_space_release(sample.kernel);
        }
        buffer_deinit(&thread->held);
        buffer_deinit(&thread->last_chain);
    }
    vector_deinit(&chains->threads);
    id_map_deinit(&chains->indexes);
}

static void hold_sample(struct buffer *held, struct prepared_record sample, struct slice record)
{
    address_space_hold(sample.user);
    address_space_hold(sample.kernel);
    buffer_append(held, (struct slice){ (const char *)&sample, sizeof(sample) });
    buffer_append(held, record);
}

/* Workers count on numbers that rise within a chunk, so a sample gets its number only now. */
static void release_sample(struct deferred_chains *chains, struct prepared_record sample, struct slice record,
                           struct slice chain, struct parcel *parcel)
{
    sample.number = ++*chains->last_number;
    parcel_add_copy(parcel, sample, record, chain);
    address_space_release(sample.user);
    address_space_release(sample.kernel);
}

static void stop_waiting(struct deferred_chains *chains, struct deferring_thread *thread,
                         struct parcel *parcel)
{
    struct prepared_record sample;

    for (struct slice held = buffer_slice(&thread->held), record; take_sample(&held, &sample, &record);)
        release_sample(chains, sample, record, SLICE(""), parcel);
    buffer_deinit(&thread->held);
}

void deferred_chains_add_sample(struct deferred_chains *chains, struct prepared_record sample,
                                struct slice record, uint64_t cookie, struct parcel *parcel)
{
    struct deferring_thread *thread = find_thread(chains, sample.tid);

    if (cookie == thread->last_cookie) {
        parcel_add_copy(parcel, sample, record, buffer_slice(&thread->last_chain));
        return;
    }
    /* The thread has been in user space since the held samples, so their chain was lost. */
    if (cookie != thread->held_cookie)
        stop_waiting(chains, thread, parcel);
    thread->held_cookie = cookie;
    hold_sample(&thread->held, sample, record);
}

void deferred_chains_add_chain(struct deferred_chains *chains, const struct prepared_record *now,
                               uint64_t cookie, struct slice chain, struct parcel *parcel)
{
    struct deferring_thread *thread = find_thread(chains, now->tid);
    struct prepared_record sample;

    if (cookie != thread->held_cookie)
        stop_waiting(chains, thread, parcel);
    for (struct slice held = buffer_slice(&thread->held), record; take_sample(&held, &sample, &record);) {
        address_space_release(sample.user);
        sample.user = address_space_hold(now->user);
        memcpy(sample.comm, now->comm, sizeof(sample.comm));
        release_sample(chains, sample, record, chain, parcel);
    }
    buffer_deinit(&thread->held);
    thread->last_cookie = cookie;
    thread->last_chain.len = 0;
    buffer_append(&thread->last_chain, chain);
}

void deferred_chains_finish(struct deferred_chains *chains, struct parcel *parcel)
{
    vector_for_each (thread, &chains->threads)
        stop_waiting(chains, thread, parcel);
}
