#include "formats/perf_data/block.h"

#define HEADERS_CHECKED 6

struct block *block_create(uint64_t offset, size_t capacity)
{
    struct block *block = memory_resize(NULL, sizeof(*block) + capacity, 1);

    *block = (struct block){ .holders = 1, .offset = offset, .capacity = capacity };
    return block;
}

struct block *block_hold(struct block *block)
{
    block->holders++;
    return block;
}

void block_release(struct block *block)
{
    if (!block || --block->holders)
        return;
    vector_deinit(&block->records);
    free(block);
}

static bool is_indexed_type(uint32_t type)
{
    return type < RECORD_ATTR || type == RECORD_FINISHED_ROUND;
}

static void describe(struct indexed_record *indexed, struct slice record, const struct metadata *metadata)
{
    struct attr *attr = metadata_attr_of(metadata, record);
    uint32_t type = record_type(record);
    struct record_fields fields;

    if (!record_has_a_place(type) || !attr || !record_decode(attr, record, &fields))
        return;
    indexed->time = fields.time;
    indexed->pid = fields.pid;
    indexed->tid = fields.tid;
    indexed->is_in_kernel = (record_misc(record) & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    if (type == PERF_RECORD_SAMPLE && !fields.counters.len && !attr->is_wait_in_raw && !attr->defers_chain)
        indexed->attr = attr;
}

static bool continues_run(const struct indexed_record *previous, const struct indexed_record *record)
{
    return previous->time ? record->time >= previous->time : !record->time;
}

size_t block_index(struct block *block, size_t at, const struct metadata *metadata)
{
    size_t run_start = block->records.len;

    block->version = metadata->version;
    for (struct slice record; (record = record_at_head(block_rest(block, at))).len; at += record.len) {
        if (!is_indexed_type(record_type(record)))
            break;
        vector_push(&block->records,
                    (struct indexed_record){ .at = at & INT32_MAX, .len = (uint16_t)record.len });

        struct indexed_record *added = vector_last(&block->records),
                              *first = &block->records.items[run_start];
        describe(added, record, metadata);
        if (added != first && (!continues_run(added - 1, added) || first->run_len == UINT16_MAX))
            run_start = block->records.len - 1;
        block->records.items[run_start].run_len++;
    }
    return at;
}

static bool is_plausible_start(const struct block *block, size_t at)
{
    for (int i = 0; i < HEADERS_CHECKED && at + RECORD_HEADER_LEN <= block->len; i++) {
        struct slice header = block_rest(block, at);
        uint32_t type = record_type(header);
        size_t size = record_size(header);

        if (!type || !is_indexed_type(type) || !size || size % 8)
            return false;
        at += size;
    }
    return true;
}

/* The unused part of a copied stack has what lay in perf's ring buffer a lap before: whole records, one after
 * the other. But those are older. */
size_t block_guess_start(const struct block *block, const struct metadata *metadata)
{
    size_t best = block->len, end = block->len;
    uint64_t best_time = 0;

    for (size_t at = 0; at < end; at += 8) {
        struct slice record =
            is_plausible_start(block, at) ? record_at_head(block_rest(block, at)) : SLICE("");
        struct indexed_record candidate = { 0 };

        if (!record.len)
            continue;
        describe(&candidate, record, metadata);
        if (best == block->len)
            end = at + record.len;
        if (best == block->len || (best_time && candidate.time > best_time)) {
            best = at;
            best_time = candidate.time;
        }
    }
    return best;
}
