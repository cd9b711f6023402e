#include "cli/repetition_doubts.h"

#include <math.h>

#include "base/hash.h"

/* Text that is cut at the end of a line looks whole, and so does the recording of a program that crashed. */
#define MOST_RATIO 2
/* Below this, chance alone gives such ratios. */
#define FEWEST_SAMPLES 100

struct doubts {
    const struct repetition_job *job;
    void (*warn)(const char *format, ...);
    bool is_any;
};

static int compare_weights(const void *left, const void *right)
{
    return ORDER_OF(((const struct amount *)left)->weight, ((const struct amount *)right)->weight);
}

static void check_totals(struct doubts *doubts, enum side side)
{
    const struct repetitions *repetitions = &doubts->job->sides[side];
    VECTOR(struct amount) totals = { 0 };

    vector_for_each (repetition, &repetitions->list)
        vector_push(&totals, repetition->total);
    vector_sort(&totals, compare_weights);
    for (size_t i = 0; i < totals.len && totals.items[totals.len / 2].samples >= FEWEST_SAMPLES; i++) {
        double percent =
            percent_of(repetitions->list.items[i].total.weight, totals.items[totals.len / 2].weight);

        if (percent * MOST_RATIO >= 100 && percent <= 100 * MOST_RATIO)
            continue;
        doubts->warn("'%s' weighs %.0f%% of its side's median, which hides changes; record it again, or "
                     "judge shares with --normalize",
                     doubts->job->paths[side].items[i], percent);
        doubts->is_any = true;
    }
    vector_deinit(&totals);
}

static void check_twins(struct doubts *doubts, enum side side)
{
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    const string_vector *paths = &doubts->job->paths[side];

    for (uint32_t i = 0; i < paths->len; i++) {
        uint32_t first = id_map_intern(&seen, hash_slice(slice_from_string(paths->items[i])), i + 1) - 1;

        if (first != i && !strcmp(paths->items[first], paths->items[i])) {
            doubts->warn("'%s' is given twice on one side, which makes the noise look smaller than it is",
                         paths->items[i]);
            doubts->is_any = true;
            return;
        }
    }
}

/* A pattern such as `--before *.data` also takes in the other side. */
static void note_shared_files(const struct repetition_job *job)
{
    const string_vector *before = &job->paths[SIDE_BEFORE];
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };

    for (uint32_t i = 0; i < before->len; i++)
        id_map_intern(&seen, hash_slice(slice_from_string(before->items[i])), i + 1);
    vector_for_each (path, &job->paths[SIDE_AFTER]) {
        uint32_t twin = id_map_get(&seen, hash_slice(slice_from_string(*path)));

        if (twin && !strcmp(before->items[twin - 1], *path)) {
            message_note("'%s' is on both sides, which hides changes", *path);
            return;
        }
    }
}

struct error *repetition_doubts_tell(const struct repetition_job *job, const struct verdict *verdict)
{
    bool is_strict = job->job.settings->is_strict;
    struct doubts doubts = { job, is_strict ? message_error : message_warning };

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        check_twins(&doubts, side);
        if (!verdict->options.judges_shares)
            check_totals(&doubts, side);
    }
    note_shared_files(job);
    if (verdict->basis == BASIS_SAMPLING) {
        message_note("with one file on a side only the sampling error is known, and a machine's noise is "
                     "usually larger");
    } else if (verdict->basis == BASIS_NONE) {
        doubts.warn("there is no verdict%s, as a side has one file and folded text does not count samples; "
                    "give more files, "
                    "or --weight=samples if its weights are counts",
                    isfinite(verdict->options.fail_above) ? " and nothing can fail" : "");
        doubts.is_any = true;
    }
    return is_strict && doubts.is_any
               ? error_create(ERROR_FAILED, "no result is written, because of --strict")
               : NULL;
}
