#include "store/history/file_sums.h"

#include <pthread.h>

#include "analysis/verdict/summing.h"

/* Each thread holds a pack and a table of all functions, and they hand over their sums in turns. */
#define THREADS_MAX 8

struct file_state {
    size_t file;
    bool has_unknown_unit;
    struct repetition sums;
};

struct file_worker {
    struct summing summing;
    struct file_state current;
    bool is_busy;
};

struct file_visit {
    const struct selection *selection;
    const struct file_summing *summing;
    struct file_worker workers[THREADS_MAX];

    pthread_mutex_t lock;            /* guards take() and the rest */
    VECTOR(struct file_state) split; /* the files of several parts, which wait for the end */
    struct id_map split_indexes;     /* by file, plus 1 */
};

static int compare_by_name(const void *left, const void *right)
{
    return ORDER_OF(((const struct function_amounts *)left)->name,
                    ((const struct function_amounts *)right)->name);
}

static void add_part(struct repetition *whole, const struct repetition *part)
{
    size_t kept = 0;

    amount_add(&whole->total, part->total);
    vector_for_each (function, &part->functions)
        vector_push(&whole->functions, *function);
    vector_sort(&whole->functions, compare_by_name);
    vector_for_each (function, &whole->functions) {
        if (!kept || whole->functions.items[kept - 1].name != function->name) {
            whole->functions.items[kept++] = *function;
            continue;
        }
        amount_add(&whole->functions.items[kept - 1].own, function->own);
        amount_add(&whole->functions.items[kept - 1].total, function->total);
    }
    whole->functions.len = kept;
}

static void hold_part(struct file_visit *visit, const struct file_state *part)
{
    uint32_t index = id_map_intern(&visit->split_indexes, part->file, (uint32_t)visit->split.len + 1) - 1;

    if (index == visit->split.len)
        vector_push(&visit->split, (struct file_state){ part->file });
    visit->split.items[index].has_unknown_unit |= part->has_unknown_unit;
    add_part(&visit->split.items[index].sums, &part->sums);
}

static void hand_over(const struct file_visit *visit, const struct file_state *whole)
{
    if (whole->sums.total.weight && !visit->selection->files.items[whole->file]->loss)
        visit->summing->take(visit->summing->context, whole->file, &whole->sums, !whole->has_unknown_unit);
}

static void end_file(struct file_visit *visit, struct file_worker *worker)
{
    if (!worker->is_busy)
        return;
    summing_take(&worker->summing, &worker->current.sums);
    pthread_mutex_lock(&visit->lock);
    if (visit->selection->files.items[worker->current.file]->parts->next)
        hold_part(visit, &worker->current);
    else
        hand_over(visit, &worker->current);
    pthread_mutex_unlock(&visit->lock);
    worker->is_busy = worker->current.has_unknown_unit = false;
}

/* The calls for one part follow one another on one thread. */
static void add_stacks(void *context, const struct visited *visited)
{
    struct file_visit *visit = context;
    struct file_worker *worker = &visit->workers[visited->thread];

    if (worker->current.file != visited->file)
        end_file(visit, worker);
    worker->is_busy = true;
    worker->current.file = visited->file;
    worker->current.has_unknown_unit |= visited->units.first.kind == UNIT_UNKNOWN;
    if (visited->is_new_tree)
        summing_set_tree(&worker->summing, visited->tree, SHAPED_TOP);
    for (const struct record_stack *stack = visited->stacks; stack < visited->stacks + visited->count;
         stack++)
        summing_add(&worker->summing, stack->node, (struct amount){ stack->weight, stack->samples });
}

struct error *file_sums_visit(const struct selection *selection, struct visit visit,
                              const struct file_summing *summing)
{
    struct file_visit own = { selection, summing, .lock = PTHREAD_MUTEX_INITIALIZER };

    visit.threads = MIN_OF(visit.threads, THREADS_MAX);
    visit.take = add_stacks;
    visit.context = &own;
    for (unsigned i = 0; i < visit.threads; i++)
        own.workers[i].summing = (struct summing){ visit.names, .wants_only_own = !summing->side };

    struct error *error = selection_visit(selection, &visit);
    for (struct file_worker *worker = own.workers; worker < own.workers + visit.threads; worker++) {
        end_file(&own, worker);
        if (summing->side)
            repetitions_add_calls(summing->side, &worker->summing.calls);
        summing_deinit(&worker->summing);
        repetition_deinit(&worker->current.sums);
    }
    vector_for_each (whole, &own.split) {
        hand_over(&own, whole);
        repetition_deinit(&whole->sums);
    }
    vector_deinit(&own.split);
    id_map_deinit(&own.split_indexes);
    return error;
}
