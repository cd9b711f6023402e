#include "batch/packer.h"

#include "base/clock.h"
#include "base/threshold.h"

/* More files to a pack make queries faster. Fewer make it cheaper to write again when one of them goes. */
#define PACK_FILES_MAX THRESHOLD(2048, 5)
#define SMALL_PACK_FILES THRESHOLD(512, 3)
#define PACK_MEMORY_MIN THRESHOLD(MIB, 16 * KIB)
#define PACK_MEMORY_MAX (128 * MIB)
/* About this much work is lost if the job is killed. */
#define SECONDS_BETWEEN_RECORDS 0.5

void packer_init(struct packer *packer, struct state *state, const struct job_facts *facts,
                 size_t memory_limit)
{
    *packer =
        (struct packer){ state, facts, MAX_OF(MIN_OF(memory_limit / 4, PACK_MEMORY_MAX), PACK_MEMORY_MIN),
                         PTHREAD_MUTEX_INITIALIZER, .last_record_time = clock_seconds() };
}

void packer_deinit(struct packer *packer)
{
    if (packer->pack)
        pack_builder_deinit(&packer->builder);
    entry_list_deinit(&packer->waiting);
    vector_deinit(&packer->written);
}

static struct error *write_pack(struct packer *packer)
{
    struct pack_builder *builder = &packer->builder;

    if (pack_builder_memory(builder) >= packer->memory)
        memory_become_thrifty();
    if (builder->record_count < SMALL_PACK_FILES && pack_builder_memory(builder) < packer->memory / 2)
        packer->pack->flags |= PACK_IS_SMALL;

    struct error *error = state_add_pack(packer->state, builder, packer->pack);
    vector_push(&packer->written, packer->pack);
    pack_builder_deinit(builder);
    packer->pack = NULL;
    return error;
}

static struct error *flush(struct packer *packer)
{
    struct error *error = packer->pack ? write_pack(packer) : NULL;

    if (!error && packer->may_record && packer->waiting.entries.len) {
        error = state_add_pending(packer->state, packer->facts, &packer->waiting);
        packer->waiting.entries.len = 0;
    }
    packer->last_record_time = clock_seconds();
    return error;
}

struct error *packer_add(struct packer *packer, const struct part **parts, const struct file_stacks *stacks)
{
    struct file_stacks own = *stacks;

    pthread_mutex_lock(&packer->lock);
    if (!packer->pack) {
        packer->pack = entry_list_allocate(&packer->waiting, sizeof(*packer->pack));
        pack_builder_init(&packer->builder);
    }
    own.has_last_tree &= own.tree == packer->last_tree;
    packer->last_tree = own.tree;

    struct part *part = entry_list_allocate(&packer->waiting, sizeof(*part));
    *part = pack_builder_add(&packer->builder, &own);
    part->pack = packer->pack;
    part->next = *parts;
    *parts = part;

    bool is_full = packer->builder.record_count >= PACK_FILES_MAX ||
                   pack_builder_memory(&packer->builder) >= packer->memory;
    struct error *error = is_full ? flush(packer) : NULL;
    pthread_mutex_unlock(&packer->lock);
    return error;
}

struct error *packer_note_file(struct packer *packer, const struct entry *entry, bool may_record)
{
    pthread_mutex_lock(&packer->lock);
    vector_push(&packer->waiting.entries, *entry);
    packer->may_record |= may_record;

    bool is_due = packer->may_record && clock_seconds() >= packer->last_record_time + SECONDS_BETWEEN_RECORDS;
    struct error *error = is_due ? flush(packer) : NULL;
    pthread_mutex_unlock(&packer->lock);
    return error;
}

struct error *packer_flush(struct packer *packer)
{
    pthread_mutex_lock(&packer->lock);

    struct error *error = flush(packer);
    pthread_mutex_unlock(&packer->lock);
    return error;
}

void packer_discard(struct packer *packer)
{
    for (size_t i = 0; !packer->may_record && i < packer->written.len; i++)
        state_discard_pack(packer->state, packer->written.items[i]);
}
