#include "analysis/bursts/judge.h"

#include <math.h>

#include "analysis/bursts/chance.h"

/* What takes more of a scope's time is usual there: the stretches of one function, and those of all that
 * recur. */
#define COVER_MAX 0.4
#define JOINT_COVER_MAX 0.5
#define RECURRING_MIN 3
/* A first or last phase goes on after a gap of one in so many parts of its length. */
#define PHASE_GAP_PARTS 8

/* A thread's part in a stretch. */
struct thread_part {
    uint32_t hits, first_position, last_position;
};

struct judge {
    const struct capture *capture;
    double tests;
    struct thread_part *parts; /* by thread */
    id_vector threads;         /* those with a part */
};

/* Who has the hits of a stretch. */
struct carriers {
    double expected;    /* hits, at the pace that each thread has in the rest of its life */
    uint32_t at_edges;  /* hits of threads that start or end with the stretch */
    bool are_kept_busy; /* by the function, while they have it */
};

static bool touches_life(const struct capture *capture, const struct stretch *stretch,
                         const struct scope *scope)
{
    uint64_t margin = MAX_OF(MIN_OF(capture->min_duration, BURST_MIN_DURATION), 3 * capture->interval);
    uint64_t first = stretch_first_time(capture, stretch), last = stretch_last_time(capture, stretch);

    return first - MIN_OF(first, scope->first) < margin || scope->last - MIN_OF(last, scope->last) < margin;
}

/* Also sets the stretch's thread. */
static struct carriers find_carriers(struct judge *judge, struct stretch *stretch)
{
    const struct capture *capture = judge->capture;
    double span = (double)(stretch_last_time(capture, stretch) - stretch_first_time(capture, stretch));
    struct carriers carriers = { 0 };
    uint32_t most = 0, continued = 0;

    judge->threads.len = 0;
    stretch_for_each_hit(position, stretch)
    {
        uint32_t sample = stretch->scope->samples[position];
        struct thread_part *part = &judge->parts[capture->threads[sample]];

        if (part->hits++) {
            continued += capture->thread_positions[sample] == part->last_position + 1;
        } else {
            part->first_position = capture->thread_positions[sample];
            vector_push(&judge->threads, capture->threads[sample]);
        }
        part->last_position = capture->thread_positions[sample];
    }
    vector_for_each (index, &judge->threads) {
        const struct scope *thread = &capture->scopes[BURST_IN_THREAD].items[*index];
        const struct scope *life =
            thread->is_passing ? &capture->scopes[BURST_IN_POOL].items[thread->parent] : thread;
        double rest = (double)(life->last - life->first) - span;
        uint32_t hits = judge->parts[*index].hits;

        if (touches_life(capture, stretch, life))
            carriers.at_edges += hits;
        if (rest > 0)
            carriers.expected += (scope_count(thread, stretch->function) - hits) * span / rest;
        if (hits > most) {
            most = hits;
            stretch->thread = *index;
        }
        judge->parts[*index].hits = 0;
    }
    const struct thread_part *lead = &judge->parts[stretch->thread];
    bool is_alone = most > stretch->hits - stretch->hits / 4;
    carriers.are_kept_busy =
        is_alone ? most > (lead->last_position - lead->first_position) / 2 : continued >= stretch->hits / 2;
    return carriers;
}

static bool rises(double share, double usual, double rise)
{
    return share >= BURST_FACTOR * usual && share >= usual + rise;
}

static bool is_burst(struct judge *judge, struct stretch *stretch)
{
    double share = (double)stretch->hits / stretch_len(stretch);

    if (!stretch_is_long_enough(judge->capture, stretch) ||
        !rises(share, stretch->usual, stretch->least_rise) ||
        !rises(stretch->share, stretch->usual_share, stretch->least_rise) ||
        !stretch_is_beyond_chance(stretch, judge->tests))
        return false;
    stretch->is_edge = stretch->is_at_scope_edge = touches_life(judge->capture, stretch, stretch->scope);
    if (stretch->scope->kind == BURST_IN_THREAD) {
        stretch->thread = judge->capture->threads[stretch->scope->samples[0]];
        return true;
    }

    struct carriers carriers = find_carriers(judge, stretch);
    stretch->is_edge |= carriers.at_edges > stretch->hits / 2;
    /* A share also rises when other threads stop. And a small rise among many threads counts only if the
     * function keeps those busy that have it. */
    return stretch->hits >= 2 * carriers.expected &&
           (share >= stretch->usual + BURST_RISE || carriers.are_kept_busy);
}

static uint64_t weight_of_hits(const struct stretch *stretch)
{
    uint64_t weight = 0;

    vector_for_each (streak, &stretch->streaks)
        weight += streak->weight_after - streak->weight_before;
    return weight;
}

static uint64_t weight_of_all(const struct stretch *stretch)
{
    return vector_last(&stretch->streaks)->weight_after - stretch->streaks.items[0].weight_before;
}

/* Some of a scope. */
struct cover {
    uint64_t samples, time;
};

/* `first` and `end` are positions. */
static void cover_add(struct cover *cover, const struct capture *capture, const struct scope *scope,
                      uint32_t first, uint32_t end)
{
    if (first == end)
        return;
    cover->samples += end - first;
    cover->time += capture_time(capture, scope, end - 1) - capture_time(capture, scope, first);
}

/* It goes by time, since in a thread that mostly waits a few stalls have most of the samples. */
static bool is_usual_work(struct cover cover, const struct scope *scope, double most)
{
    return (double)cover.time > most * (double)(scope->last - scope->first) ||
           (double)cover.samples > BURST_SAMPLES_MAX * scope->len;
}

/* Sets the shares in and outside the stretches of one function in one scope. Returns what they cover. */
static struct cover measure(const struct capture *capture, struct stretch *stretches, size_t len)
{
    struct cover cover = { 0 };
    const struct scope *scope = stretches->scope;
    uint32_t hits = scope_count(scope, stretches->function), samples = scope->len;
    uint64_t hit_weight = stretches->total_weight, weight = scope->weight;

    for (size_t i = 0; i < len; i++) {
        if (stretches[i].is_dropped)
            continue;
        cover_add(&cover, capture, scope, stretch_first(&stretches[i]), stretch_end(&stretches[i]));
        hits -= stretches[i].hits;
        samples -= stretch_len(&stretches[i]);
        hit_weight -= weight_of_hits(&stretches[i]);
        weight -= weight_of_all(&stretches[i]);
    }
    for (size_t i = 0; i < len; i++) {
        stretches[i].usual = (hits + 1.0) / (samples + 2.0);
        stretches[i].usual_share = percent_of(hit_weight, weight) / 100;
        stretches[i].share = percent_of(weight_of_hits(&stretches[i]), weight_of_all(&stretches[i])) / 100;
    }
    return cover;
}

static void judge_function(struct judge *judge, struct stretch *stretches, size_t len)
{
    measure(judge->capture, stretches, len);
    for (size_t i = 0; i < len; i++)
        stretch_trim(&stretches[i], stretches[i].usual);

    /* A stretch that is no burst adds to the usual share, against which the others are then judged. */
    for (bool has_changed = true; has_changed;) {
        bool is_usual = is_usual_work(measure(judge->capture, stretches, len), stretches->scope, COVER_MAX);

        has_changed = false;
        for (size_t i = 0; i < len; i++) {
            if (!stretches[i].is_dropped && (is_usual || !is_burst(judge, &stretches[i])))
                has_changed = stretches[i].is_dropped = true;
        }
    }
}

/* Whether the function stays well above its usual share from one stretch to another. NULL is the scope's
 * start or end. */
static bool stays_high(const struct stretch *stretch, const struct stretch *before,
                       const struct stretch *after)
{
    double len = (after ? stretch_first(after) : stretch->scope->len) - (before ? stretch_end(before) : 0);
    double hits =
        (after ? after->streaks.items[0].hits_before : scope_count(stretch->scope, stretch->function)) -
        (before ? before->streaks.items[0].hits_before + before->hits : 0);

    return hits > len * fmax(2 * stretch->usual, (double)stretch->hits / stretch_len(stretch) / BURST_FACTOR);
}

/* A first or last phase in which the function comes and goes falls into several stretches. */
static void spread_edges(struct stretch *stretches, size_t len, bool from_end)
{
    const struct stretch *outer = NULL;
    uint32_t outer_reach = 0;

    for (size_t i = 0; i < len; i++) {
        struct stretch *stretch = &stretches[from_end ? len - 1 - i : i];

        if (stretch->is_dropped)
            continue;

        uint32_t reach = from_end ? stretch->scope->len - stretch_first(stretch) : stretch_end(stretch);
        bool is_near = reach - stretch_len(stretch) - outer_reach <= reach / PHASE_GAP_PARTS;
        if (!stretch->is_at_scope_edge && !is_near &&
            !stays_high(stretch, from_end ? stretch : outer, from_end ? outer : stretch))
            return;
        stretch->is_edge = stretch->is_at_scope_edge = true;
        outer = stretch;
        outer_reach = reach;
    }
}

/* A function that also bursts in the middle of a thread's life is no part of its start or end. Nor is one
 * whose thread has only slept between two stretches. */
static void clear_edges_that_recur(struct stretch *stretches, size_t len)
{
    CLEANUP(id_map_deinit) struct id_map firsts = { 0 };
    CLEANUP(id_map_deinit) struct id_map recurring = { 0 };

    for (uint32_t i = 0; i < len; i++) {
        const struct stretch *stretch = &stretches[i];

        if (!stretch->is_dropped && !stretch->is_at_scope_edge &&
            (id_map_intern(&firsts, stretch->thread, i + 1) != i + 1 || !stretch->is_edge))
            id_map_intern(&recurring, stretch->thread, 1);
    }
    for (size_t i = 0; i < len; i++)
        stretches[i].is_edge &= !id_map_get(&recurring, stretches[i].thread);
}

static int compare_starts(const void *left, const void *right)
{
    return ORDER_OF(stretch_first(*(struct stretch *const *)left),
                    stretch_first(*(struct stretch *const *)right));
}

/* In a slow loop, or one that is in step with the sampler, functions take turns and none is the usual one. */
static void judge_scope(struct judge *judge, struct stretch *stretches, size_t len)
{
    VECTOR(struct stretch *) recurring = { 0 };
    struct cover cover = { 0 };
    uint32_t covered_until = 0;

    for (size_t first = 0, end = 0; first < len; first = end) {
        while (end < len && stretches[end].function == stretches[first].function)
            end++;
        judge_function(judge, stretches + first, end - first);
        spread_edges(stretches + first, end - first, false);
        spread_edges(stretches + first, end - first, true);
        clear_edges_that_recur(stretches + first, end - first);
        for (size_t i = first; i < end && end - first >= RECURRING_MIN; i++) {
            if (!stretches[i].is_dropped)
                vector_push(&recurring, &stretches[i]);
        }
    }
    vector_sort(&recurring, compare_starts);
    vector_for_each (stretch, &recurring) {
        uint32_t end = MAX_OF(stretch_end(*stretch), covered_until);

        cover_add(&cover, judge->capture, stretches->scope, MAX_OF(stretch_first(*stretch), covered_until),
                  end);
        covered_until = end;
    }
    vector_for_each (stretch, &recurring)
        (*stretch)->is_dropped = is_usual_work(cover, stretches->scope, JOINT_COVER_MAX);
    vector_deinit(&recurring);
}

static int compare_places(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;

    if (a->scope != b->scope)
        return ORDER_OF(a->scope, b->scope);
    return a->function != b->function ? ORDER_OF(a->function, b->function)
                                      : ORDER_OF(stretch_first(a), stretch_first(b));
}

void stretches_judge(stretch_vector *stretches, const struct capture *capture, double tests)
{
    if (!stretches->len)
        return;

    struct judge judge = { capture, tests,
                           memory_zeroed(capture->scopes[BURST_IN_THREAD].len, sizeof(*judge.parts)) };
    vector_sort(stretches, compare_places);
    for (size_t first = 0, end = 0; first < stretches->len; first = end) {
        while (end < stretches->len && stretches->items[end].scope == stretches->items[first].scope)
            end++;
        judge_scope(&judge, stretches->items + first, end - first);
    }
    stretches_sweep(stretches);
    free(judge.parts);
    vector_deinit(&judge.threads);
}
