#include "analysis/bursts/capture.h"

#include <math.h>

#include "base/hash.h"
#include "base/search.h"

#define NO_THREAD UINT32_MAX
/* Fewer short-lived threads than this are each a thread of their own, whose start and end matter. */
#define PASSING_THREADS_MIN 16
/* Threads that take turns on a CPU count as side by side, up to so many. */
#define THREADS_PER_CPU_MAX 4

void function_table_init(struct function_table *table, const struct profile *profile)
{
    const struct name_table *names = profile->names;
    CLEANUP(memory_release) uint32_t *of_name = memory_zeroed(name_table_count(names), sizeof(*of_name));

    *table = (struct function_table){ memory_zeroed(name_table_count(names), sizeof(*table->of_frame)) };
    vector_push(&table->names, NAME_NONE);
    for (size_t i = profile->top + 1; i < profile->tree.nodes.len; i++) {
        uint32_t id = profile->tree.nodes.items[i].frame;

        if (table->of_frame[id] || name_table_type(names, id) == ID_LABELS)
            continue;

        struct frame frame = frame_get(names, id);
        if (frame.kind == FRAME_ROOT)
            continue;
        if (!of_name[frame.name]) {
            of_name[frame.name] = (uint32_t)table->names.len;
            vector_push(&table->names, frame.name);
        }
        table->of_frame[id] = of_name[frame.name];
    }
}

void function_table_deinit(struct function_table *table)
{
    free(table->of_frame);
    vector_deinit(&table->names);
}

/* Finds or adds the scope with this key. */
static uint32_t scope_index(struct capture *capture, enum burst_scope kind, struct id_map *indexes,
                            uint64_t key)
{
    scope_vector *scopes = &capture->scopes[kind];
    uint32_t index = id_map_intern(indexes, key, (uint32_t)scopes->len + 1) - 1;

    if (index == scopes->len)
        vector_push(scopes, (struct scope){ .kind = kind });
    return index;
}

static uint64_t pool_key(const struct name_table *names, uint32_t comm)
{
    CLEANUP(buffer_deinit) struct buffer letters = { 0 };
    struct slice name = comm ? name_table_get(names, comm) : SLICE("");

    for (size_t i = 0; i < name.len; i++) {
        if (!is_digit(name.data[i]))
            buffer_append_byte(&letters, name.data[i]);
    }
    return hash_slice(buffer_slice(&letters));
}

/* Sets each sample's thread. One that takes a new name, as at an exec, starts anew. */
static void find_threads(struct capture *capture, struct idle_judge *idle)
{
    const struct name_table *names = capture->profile->names;
    CLEANUP(id_map_deinit) struct id_map of_labels = { 0 }, threads = { 0 }, pools = { 0 };

    for (size_t i = 0; i < capture->len; i++) {
        uint32_t id = capture->samples[i].labels;

        capture->threads[i] = NO_THREAD;
        if (!idle_judge_is_busy(idle, &capture->samples[i]))
            continue;

        uint32_t known = id_map_get(&of_labels, id);
        if (!known) {
            struct labels labels = labels_get(names, id);
            uint32_t number = (uint32_t)(labels.tid == ID_UNKNOWN ? labels.thread_number : labels.tid);
            uint32_t index =
                scope_index(capture, BURST_IN_THREAD, &threads, (uint64_t)number << 32 | labels.comm);
            struct scope *thread = &capture->scopes[BURST_IN_THREAD].items[index];

            thread->labels = id;
            thread->parent = scope_index(capture, BURST_IN_POOL, &pools, pool_key(names, labels.comm));
            known = id_map_intern(&of_labels, id, index + 1);
        }
        capture->threads[i] = known - 1;
        capture->scopes[BURST_IN_THREAD].items[known - 1].len++;
    }
}

/* Gives each scope room for its samples, and leaves it empty. */
static void lay_out(struct capture *capture)
{
    for (int kind = 0; kind < BURST_SCOPE_COUNT; kind++) {
        uint32_t *next = capture->orders[kind] = memory_zeroed(capture->len, sizeof(uint32_t));

        vector_for_each (scope, &capture->scopes[kind]) {
            if (kind != BURST_IN_INPUT) {
                struct scope *parent = &capture->scopes[kind + 1].items[scope->parent];

                parent->len += scope->len;
                parent->largest_part = MAX_OF(parent->largest_part, scope->len);
            }
            scope->samples = next;
            next += scope->len;
            scope->len = 0;
        }
    }
}

static void add_sample(struct capture *capture, uint32_t index)
{
    const struct timed_sample *sample = &capture->samples[index];
    uint32_t place = capture->threads[index];

    capture->thread_positions[index] = capture->scopes[BURST_IN_THREAD].items[place].len;
    for (int kind = 0; kind < BURST_SCOPE_COUNT; kind++) {
        struct scope *scope = &capture->scopes[kind].items[place];

        if (!scope->len)
            scope->first = sample->time;
        scope->last = sample->time;
        scope->weight += sample->weight;
        scope->samples[scope->len++] = index;
        place = scope->parent;
    }
}

static bool is_short_lived(const struct scope *thread, const struct scope *pool)
{
    return thread->last - thread->first < (pool->last - pool->first) / 4;
}

/* Where each request has a thread of its own, starts and ends are the usual thing. Such threads are judged
 * only together, as if they lived as long as their pool. */
static void mark_passing_threads(struct capture *capture)
{
    const scope_vector *pools = &capture->scopes[BURST_IN_POOL];
    CLEANUP(memory_release) uint32_t *counts = memory_zeroed(pools->len, sizeof(*counts));

    vector_for_each (thread, &capture->scopes[BURST_IN_THREAD])
        counts[thread->parent] += is_short_lived(thread, &pools->items[thread->parent]);
    vector_for_each (thread, &capture->scopes[BURST_IN_THREAD]) {
        const struct scope *pool = &pools->items[thread->parent];

        thread->is_passing = counts[thread->parent] >= PASSING_THREADS_MIN && is_short_lived(thread, pool);
    }
}

void capture_sort(struct capture *capture, struct idle_judge *idle)
{
    capture->threads = memory_zeroed(capture->len, sizeof(uint32_t));
    capture->thread_positions = memory_zeroed(capture->len, sizeof(uint32_t));
    vector_push(&capture->scopes[BURST_IN_INPUT], (struct scope){ .kind = BURST_IN_INPUT });
    find_threads(capture, idle);
    lay_out(capture);
    for (uint32_t i = 0; i < capture->len; i++) {
        if (capture->threads[i] != NO_THREAD)
            add_sample(capture, i);
    }
    mark_passing_threads(capture);
}

void capture_deinit(struct capture *capture)
{
    for (int kind = 0; kind < BURST_SCOPE_COUNT; kind++) {
        vector_for_each (scope, &capture->scopes[kind])
            vector_deinit(&scope->counts);
        vector_deinit(&capture->scopes[kind]);
        free(capture->orders[kind]);
    }
    free(capture->threads);
    free(capture->thread_positions);
}

double capture_concurrency(const struct capture *capture, const struct scope *scope)
{
    uint64_t window = MAX_OF(capture->min_duration, capture->interval), window_start = 0;
    uint32_t window_first = 0;
    size_t windows = 0, visits = 0;

    if (scope->kind == BURST_IN_THREAD)
        return 1;
    for (uint32_t i = 0; i < scope->len; i++) {
        uint32_t index = scope->samples[i], position = capture->thread_positions[index];
        const struct scope *thread = &capture->scopes[BURST_IN_THREAD].items[capture->threads[index]];

        if (!i || capture->samples[index].time - window_start >= window) {
            window_start = capture->samples[index].time;
            window_first = index;
            windows++;
        }
        visits += !position || thread->samples[position - 1] < window_first;
    }

    double cpus = (double)scope->len * (double)capture->interval / (double)window / (double)windows;
    return fmax(fmin((double)visits / (double)windows, THREADS_PER_CPU_MAX * cpus), 1);
}

uint32_t capture_first_of(const struct capture *capture, uint32_t sample, uint32_t one, uint32_t other)
{
    const struct stack_node *nodes = capture->profile->tree.nodes.items;

    for (uint32_t node = capture->samples[sample].node; node != capture->profile->top;
         node = nodes[node].parent) {
        uint32_t function = capture->functions->of_frame[nodes[node].frame];

        if (function == one || function == other)
            return function;
    }
    return 0;
}

uint32_t scope_count(const struct scope *scope, uint32_t function)
{
    size_t index = search_count(i, scope->counts.len, scope->counts.items[i].function < function);

    return index < scope->counts.len && scope->counts.items[index].function == function
               ? scope->counts.items[index].samples
               : 0;
}
