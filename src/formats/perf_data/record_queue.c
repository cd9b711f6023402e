#include "formats/perf_data/record_queue.h"

#define PART_SHIFT 44

void record_queue_deinit(struct record_queue *queue)
{
    vector_for_each (queued, &queue->heap)
        block_release(queued->run.block);
    vector_for_each (queued, &queue->arrivals)
        block_release(queued->run.block);
    block_release(queue->spent);
    vector_deinit(&queue->heap);
    vector_deinit(&queue->arrivals);
}

void record_queue_add(struct record_queue *queue, struct record_run run)
{
    block_hold(run.block);
    vector_push(&queue->arrivals,
                (struct queued_run){ run_first(&run)->time,
                                     ((uint64_t)run.part << PART_SHIFT) + queue->runs_added, run });
    queue->runs_added++;
}

static inline bool is_before(const struct queued_run *a, const struct queued_run *b)
{
    return a->time != b->time ? a->time < b->time : a->place < b->place;
}

void record_queue_make_due(struct record_queue *queue, uint64_t until)
{
    vector_reserve(&queue->heap, queue->heap.len + queue->arrivals.len);
    vector_for_each (added, &queue->arrivals) {
        struct queued_run *heap = queue->heap.items;
        size_t at = queue->heap.len++;

        for (; at && is_before(added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
        heap[at] = *added;
    }
    queue->arrivals.len = 0;
    queue->due_until = until;
}

/* NULL if there is no child. */
static inline struct queued_run *earlier_child(struct record_queue *queue, const struct queued_run *parent)
{
    size_t left = (size_t)(parent - queue->heap.items) * 2 + 1;

    if (left >= queue->heap.len)
        return NULL;

    struct queued_run *child = &queue->heap.items[left];
    return left + 1 < queue->heap.len && is_before(child + 1, child) ? child + 1 : child;
}

static inline void replace_top(struct record_queue *queue, struct queued_run moved)
{
    struct queued_run *hole = queue->heap.items;

    for (struct queued_run *child; (child = earlier_child(queue, hole)) && is_before(child, &moved);
         hole = child)
        *hole = *child;
    *hole = moved;
}

struct record_run record_queue_take(struct record_queue *queue, size_t size)
{
    struct queued_run top = queue->heap.items[0];
    const struct queued_run *rival = earlier_child(queue, queue->heap.items);
    const struct indexed_record *records = top.run.block->records.items;
    struct record_run taken = top.run;
    uint64_t until =
        rival ? MIN_OF(queue->due_until, rival->time - (rival->place < top.place)) : queue->due_until;
    uint32_t start = records[taken.first].at;

    do
        top.run.first++;
    while (top.run.first < top.run.end && records[top.run.first].time <= until &&
           records[top.run.first].at - start < size);
    taken.end = top.run.first;
    if (top.run.first < top.run.end) {
        top.time = records[top.run.first].time;
    } else {
        block_release(queue->spent);
        queue->spent = top.run.block;
        top = queue->heap.items[--queue->heap.len];
    }
    replace_top(queue, top);
    return taken;
}
