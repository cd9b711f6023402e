#include "engine/timeline_sort.h"

#include <stdatomic.h>

#include "base/mapped.h"
#include "base/search.h"
#include "base/threshold.h"
#include "engine/worker_pool.h"

#define INSERTION_LEN THRESHOLD(12, 3)
#define PARALLEL_LEN THRESHOLD(20000, 8)

static inline bool is_before(const struct timed_sample *a, const struct timed_sample *b)
{
    return a->time != b->time ? a->time < b->time : a->offset < b->offset;
}

static void insertion_sort(struct timed_sample *samples, size_t len)
{
    for (size_t i = 1; i < len; i++) {
        if (!is_before(&samples[i], &samples[i - 1]))
            continue;

        struct timed_sample moved = samples[i];
        size_t place = i;
        for (; place && is_before(&moved, &samples[place - 1]); place--)
            samples[place] = samples[place - 1];
        samples[place] = moved;
    }
}

/* Touches only the part in which the two sorted halves overlap. `spare` has room for the first. */
static void merge(struct timed_sample *samples, size_t middle, size_t len, struct timed_sample *spare)
{
    if (!middle || middle == len || !is_before(&samples[middle], &samples[middle - 1]))
        return;
    size_t low = search_count(i, middle, !is_before(&samples[middle], &samples[i]));
    memcpy(spare, samples + low, (middle - low) * sizeof(*spare));

    const struct timed_sample *left = spare, *left_end = spare + (middle - low), *right = samples + middle;
    struct timed_sample *out = samples + low;
    while (left < left_end && right < samples + len) {
        bool takes_right = is_before(right, left);

        *out++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(out, left, (size_t)(left_end - left) * sizeof(*left));
}

static void merge_sort(struct timed_sample *samples, size_t len, struct timed_sample *spare)
{
    if (len <= INSERTION_LEN) {
        insertion_sort(samples, len);
        return;
    }
    merge_sort(samples, len / 2, spare);
    merge_sort(samples + len / 2, len - len / 2, spare);
    merge(samples, len / 2, len, spare);
}

/* The timeline is cut into `parts` equal parts, and the first round sorts each. Every later round has half as
 * many parts, and merges the two sorted halves of each. */
struct round {
    struct timeline *timeline;
    struct timed_sample *spare;
    size_t parts;
    bool is_first;
    atomic_size_t next_part;
};

static void run_round(void *context)
{
    struct round *round = context;
    size_t len = round->timeline->len;

    for (size_t part; (part = round->next_part++) < round->parts;) {
        size_t start = len * part / round->parts, end = len * (part + 1) / round->parts;
        size_t middle = len * (2 * part + 1) / (2 * round->parts);
        struct timed_sample *samples = round->timeline->samples + start,
                            *spare = round->spare + start / 2 + 2 * part;

        if (round->is_first)
            merge_sort(samples, end - start, spare);
        else
            merge(samples, middle - start, end - start, spare);
    }
}

struct error *timeline_sort(struct timeline *timeline, unsigned threads)
{
    struct round round = { .timeline = timeline, .parts = 1, .is_first = true };
    struct error *error = NULL;

    while (round.parts < threads && timeline->len / round.parts > PARALLEL_LEN)
        round.parts *= 2;

    size_t spare_size = (timeline->len / 2 + 2 * round.parts + 1) * sizeof(struct timed_sample);
    round.spare = mapped_resize(NULL, 0, spare_size);
    for (; round.parts && timeline->len && !error; round.parts /= 2, round.is_first = false) {
        round.next_part = 0;
        error = worker_pool_run(
            &(struct pool_task){ (unsigned)MIN_OF(threads, round.parts), run_round, .context = &round });
    }
    mapped_resize(round.spare, spare_size, 0);
    return error;
}
