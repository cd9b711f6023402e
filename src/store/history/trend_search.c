#include "store/history/trend_search.h"

#include <stdatomic.h>

#include "engine/worker_pool.h"

/* Each has working memory for the whole grid. */
#define THREADS_MAX 16

struct examining {
    struct trend *trend;
    const struct history *history;
    const uint32_t *names;
    size_t count;
    atomic_size_t next;
};

static void examine(void *context)
{
    struct examining *examining = context;
    struct finder *finder = trend_create_finder(examining->trend);
    column_vector column = { 0 };

    for (size_t i; (i = examining->next++) < examining->count;) {
        uint32_t name = examining->names[i];

        history_get_column(examining->history, name, &column);
        trend_examine(examining->trend, finder, name, history_find(examining->history, name)->mean, &column);
    }
    vector_deinit(&column);
    trend_destroy_finder(finder);
}

static struct error *examine_all(struct trend *trend, struct history *history, const id_vector *names)
{
    unsigned threads = MIN_OF(history->visit.threads, THREADS_MAX);
    struct error *error = NULL;

    for (size_t first = 0, count = 0; first < names->len && !error; first += count) {
        error = history_load(history, names->items + first, names->len - first, &count);

        struct examining examining = { trend, history, names->items + first, count };
        if (!error)
            error = worker_pool_run(&(struct pool_task){ threads, examine, .context = &examining });
    }
    return error;
}

static struct error *settle_all(struct trend *trend, struct history *history, const id_vector *names)
{
    column_vector column = { 0 };
    struct error *error = NULL;

    for (size_t first = 0, count = 0; first < names->len && !error; first += count) {
        error = history_load(history, names->items + first, names->len - first, &count);
        for (size_t i = first; i < first + count && !error; i++) {
            history_get_column(history, names->items[i], &column);
            trend_settle(trend, &trend->candidates.items[i], &column);
        }
    }
    vector_deinit(&column);
    return error;
}

struct error *trend_search(struct trend *trend, struct history *history)
{
    id_vector names = { 0 };

    vector_for_each (function, &history->functions) {
        trend_expect(trend, function->mean);
        vector_push(&names, function->name);
    }

    struct error *error = examine_all(trend, history, &names);
    if (!error) {
        trend_rank(trend);
        names.len = 0;
        vector_for_each (candidate, &trend->candidates)
            vector_push(&names, candidate->name);
        error = settle_all(trend, history, &names);
        trend_conclude(trend);
    }
    vector_deinit(&names);
    return error;
}
