#include "output/explorer/explorer_rows.h"

#include "base/decimal.h"
#include "output/numbered_names.h"

#define COARSEST_TICK 1000000
#define FINEST_TICK 1000
/* Finer ticks than so many in a capture cost bytes, and no drag can tell them apart. */
#define TICKS_WANTED 20000

struct row {
    uint64_t tick, weight;
    uint32_t leaf, lane;
};

struct lanes {
    const struct name_table *names;
    struct id_map numbers; /* by labels and CPU, plus 1 */
    struct numbered_names comms;
    struct columns *columns;
};

static void choose_tick(struct explorer_rows *rows)
{
    rows->origin = rows->first_time / NANOSECONDS_PER_SECOND * NANOSECONDS_PER_SECOND;
    rows->tick = COARSEST_TICK;
    while (rows->tick > FINEST_TICK && (rows->last_time - rows->first_time) / rows->tick < TICKS_WANTED)
        rows->tick /= 10;
}

struct explorer_rows explorer_rows_plan(const struct profile *profile, const struct explorer_tree *tree,
                                        bool is_comparison)
{
    CLEANUP(memory_release) struct tally *sums = memory_zeroed(tree->leaves.len, sizeof(struct tally));
    struct explorer_rows rows = { .first_time = TIME_UNKNOWN, .counts_weights = true };
    bool counts_rows = true, has_labels = false;

    vector_for_each (timeline, &profile->timelines) {
        for (const struct timed_sample *sample = timeline->samples;
             sample < timeline->samples + timeline->len; sample++) {
            if (sample->node == STACK_NONE)
                continue;
            tally_add(&sums[tree->leaf_of[sample->node]], (struct tally){ sample->weight, 1 });
            rows.first_time = MIN_OF(rows.first_time, sample->time);
            rows.last_time = MAX_OF(rows.last_time, sample->time);
            if (!has_labels) {
                struct labels labels = labels_get(profile->names, sample->labels);

                has_labels = labels.comm || labels.tid != ID_UNKNOWN || labels.pid != ID_UNKNOWN;
            }
            rows.count++;
        }
    }
    rows.is_timed = rows.count && explorer_is_time(rows.last_time);
    rows.is_by_sample = !is_comparison && (rows.is_timed || has_labels);
    for (size_t i = 0; i < tree->leaves.len; i++) {
        rows.is_by_sample &= sums[i].weight == tree->leaves.items[i].weight;
        rows.counts_weights &= sums[i].weight == tree->leaves.items[i].samples;
        counts_rows &= sums[i].samples == tree->leaves.items[i].samples;
    }
    if (!rows.is_by_sample || (!counts_rows && !rows.counts_weights))
        return (struct explorer_rows){ tree->leaves.len };
    if (rows.is_timed)
        choose_tick(&rows);
    return rows;
}

static void put_id(struct buffer *column, int32_t id)
{
    column_put(column, id < -1 ? 0 : (uint64_t)((int64_t)id + 2));
}

static uint32_t lane_of(struct lanes *lanes, const struct timed_sample *sample)
{
    uint32_t known = (uint32_t)lanes->numbers.len;
    uint32_t lane =
        id_map_intern(&lanes->numbers, (uint64_t)sample->labels << 32 | (uint32_t)sample->cpu, known + 1) - 1;

    if (lane == known) {
        struct labels labels = labels_get(lanes->names, sample->labels);
        struct columns *columns = lanes->columns;

        put_id(&columns->of[COLUMN_LANE_PIDS], labels.pid);
        put_id(&columns->of[COLUMN_LANE_TIDS], labels.tid);
        put_id(&columns->of[COLUMN_LANE_CPUS], sample->cpu);
        column_put(&columns->of[COLUMN_LANE_COMMS], numbered_names_use(&lanes->comms, labels.comm));
    }
    return lane;
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left, *b = right;

    if (a->tick != b->tick)
        return ORDER_OF(a->tick, b->tick);
    if (a->lane != b->lane)
        return ORDER_OF(a->lane, b->lane);
    return a->leaf != b->leaf ? ORDER_OF(a->leaf, b->leaf) : ORDER_OF(a->weight, b->weight);
}

/* The caller frees them. */
static struct row *gather_samples(const struct explorer_rows *rows, const struct profile *profile,
                                  const struct explorer_tree *tree, struct columns *columns)
{
    struct row *all = memory_zeroed(rows->count, sizeof(*all)), *next = all;
    struct lanes lanes = { profile->names, .columns = columns };

    numbered_names_init(&lanes.comms, profile->names);
    vector_for_each (timeline, &profile->timelines) {
        for (const struct timed_sample *sample = timeline->samples;
             sample < timeline->samples + timeline->len; sample++) {
            if (sample->node != STACK_NONE)
                *next++ =
                    (struct row){ rows->is_timed ? (sample->time - rows->origin) / rows->tick : 0,
                                  sample->weight, tree->leaf_of[sample->node], lane_of(&lanes, sample) };
        }
    }
    vector_for_each (comm, &lanes.comms.ids)
        column_put_text(&columns->of[COLUMN_COMMS], name_table_get(profile->names, *comm));
    numbered_names_deinit(&lanes.comms);
    id_map_deinit(&lanes.numbers);
    /* Each input's samples are in order already. */
    if (profile->timelines.len > 1)
        qsort(all, rows->count, sizeof(*all), compare_rows);
    return all;
}

static void put_samples(const struct explorer_rows *rows, const struct row *all, struct columns *columns)
{
    for (size_t i = 0; i < rows->count; i++) {
        column_put(&columns->of[COLUMN_LEAVES], all[i].leaf);
        column_put(&columns->of[COLUMN_WEIGHTS], all[i].weight);
        column_put(&columns->of[COLUMN_LANES], all[i].lane);
        if (rows->is_timed)
            column_put(&columns->of[COLUMN_TICK_STEPS], all[i].tick - (i ? all[i - 1].tick : 0));
    }
}

void explorer_rows_put(const struct explorer_rows *rows, const struct profile *profile,
                       const struct explorer_tree *tree, bool is_comparison, struct columns *columns)
{
    if (rows->is_by_sample) {
        CLEANUP(memory_release) struct row *all = gather_samples(rows, profile, tree, columns);

        put_samples(rows, all, columns);
        return;
    }
    vector_for_each (leaf, &tree->leaves) {
        column_put(&columns->of[COLUMN_WEIGHTS], leaf->weight);
        column_put(&columns->of[COLUMN_COUNTS], leaf->samples);
        if (is_comparison)
            column_put(&columns->of[COLUMN_WEIGHTS_BEFORE], leaf->weight_before);
    }
}
