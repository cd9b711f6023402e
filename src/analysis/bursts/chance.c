#include "analysis/bursts/chance.h"

#include <math.h>

#include "base/search.h"

/* The odds of a false alarm that each test allows a capture. A burst must pass them all. */
#define RISK 0.01
#define TAIL_LEN_MIN 8
/* A function with fewer stretches says too little about itself, and is also compared with all such. */
#define RARE_BELOW 32

void background_keep(struct background *background, struct scored scored)
{
    size_t len = background->highest.len;
    size_t place = search_count(i, len, background->highest.items[i].score >= scored.score);

    if (len <= TAIL_LEN)
        vector_push(&background->highest, scored);
    len = background->highest.len;
    if (place == len)
        return;

    struct scored *items = background->highest.items;
    memmove(items + place + 1, items + place, (len - place - 1) * sizeof(*items));
    items[place] = scored;
}

/* For the scores of several functions: a caller and its callee show the same stretch. */
static void background_add_once(struct background *background, struct scored scored)
{
    vector_for_each (known, &background->highest) {
        if (known->sample == scored.sample)
            return;
    }
    background->count++;
    background_keep(background, scored);
}

/* The score that chance will not reach, as far as the background tells. */
static double background_limit(const struct background *background, double tests)
{
    const struct scored *highest = background->highest.items;

    if (background->highest.len <= TAIL_LEN_MIN)
        return 0;

    size_t len = MIN_OF(MAX_OF(background->count / 2, TAIL_LEN_MIN), background->highest.len - 1);
    /* From a quartile and not the mean, so that a few bursts that are too short do not hide the long ones. */
    double scale = (highest[len / 4].score - highest[len].score) / log(4);
    /* Lengths of requests often have a heavier tail, which shows further out. */
    double outer_scale = (highest[len / 16].score - highest[len / 4].score) / log(4);

    scale = fmax(scale, fmin(outer_scale, 2.5 * scale));

    double steps = log((double)len * tests / RISK);
    /* The fewer scores there are, the more the true scale may be above this. */
    double limit = highest[len].score + scale * steps * (1 + steps / (double)len);

    /* Requests of one length show no tail, until two follow one another. */
    return fmax(limit, 2.5 * highest[len / 4].score);
}

/* The size of the stretch in which a hit typically lies, against that for independent samples. */
static double clump_of(const struct background *background, const struct stretch *stretch)
{
    double share = (double)scope_count(stretch->scope, stretch->function) / stretch->scope->len;
    double toll = stretch->toll, decay = 2 * log(toll * (1 - share) / (share * (1 - toll)));

    if (background->count <= TAIL_LEN_MIN)
        return 1;

    double by_score = background->scores.sum_of_squares / background->scores.sum / (1 - toll + 1 / decay);
    /* A function with a small part of each request has many hits in a stretch, but a low score. */
    double by_hits = background->hits.sum_of_squares / background->hits.sum /
                     (1 + (2 * toll - share) / (toll - share) / decay);
    return fmax(fmax(by_score, by_hits), 1);
}

void findings_init(struct findings *findings, size_t function_count)
{
    *findings = (struct findings){ memory_zeroed(function_count, sizeof(*findings->backgrounds)) };
}

void findings_clear(struct findings *findings)
{
    vector_for_each (function, &findings->functions) {
        vector_deinit(&findings->backgrounds[*function].highest);
        findings->backgrounds[*function] = (struct background){ 0 };
    }
    findings->functions.len = 0;
}

void findings_deinit(struct findings *findings)
{
    findings_clear(findings);
    free(findings->backgrounds);
    vector_deinit(&findings->functions);
    stretches_deinit(&findings->stretches);
}

static int compare_scores(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;

    if (ORDER_OF(a->score, b->score))
        return ORDER_OF(a->score, b->score);
    return a->function != b->function
               ? ORDER_OF(a->function, b->function)
               : ORDER_OF(a->scope->samples[stretch_first(a)], b->scope->samples[stretch_first(b)]);
}

static int compare_ids(const void *left, const void *right)
{
    return ORDER_OF(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* A function that nearly always runs for longer than a burst must last has no tail to continue: it comes in
 * bursts. */
static void forget_backgrounds_of_long_functions(struct findings *findings, const struct capture *capture,
                                                 struct id_map *long_functions)
{
    id_vector functions = { 0 };

    vector_for_each (stretch, &findings->stretches) {
        if ((double)stretch->hits * (double)capture->interval >= (double)capture->min_duration)
            vector_push(&functions, stretch->function);
    }
    vector_sort(&functions, compare_ids);
    for (size_t first = 0, end = 0; first < functions.len; first = end) {
        struct background *background = &findings->backgrounds[functions.items[first]];

        while (end < functions.len && functions.items[end] == functions.items[first])
            end++;
        if (end - first >= 3 && end - first > 3 * background->count) {
            id_map_intern(long_functions, functions.items[first], 1);
            vector_deinit(&background->highest);
            *background = (struct background){ 0 };
        }
    }
    vector_deinit(&functions);
}

static uint32_t middle_hit(const struct stretch *stretch)
{
    const struct streak *streak = &stretch->streaks.items[stretch->streaks.len / 2];

    return streak->first + (streak->end - streak->first) / 2;
}

/* Ordinary stretches are placed at their start and the others at their middle. */
static int compare_places(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    uint32_t of_a = a->is_dropped ? stretch_first(a) : middle_hit(a),
             of_b = b->is_dropped ? stretch_first(b) : middle_hit(b);

    if (a->scope != b->scope)
        return ORDER_OF(a->scope, b->scope);
    return of_a != of_b ? ORDER_OF(of_a, of_b) : ORDER_OF(b->is_dropped, a->is_dropped);
}

static bool is_usual_part_of(const struct capture *capture, const struct stretch *part,
                             const struct stretch *whole)
{
    double part_elsewhere = scope_count(part->scope, part->function) - part->hits;
    double whole_elsewhere = scope_count(whole->scope, whole->function) - whole->hits;

    return part->hits <= whole->hits && part->hits * whole_elsewhere < 2 * part_elsewhere * whole->hits &&
           capture_first_of(capture, part->scope->samples[middle_hit(part)], whole->function,
                            whole->function);
}

/* A long request also gives a stretch to each of its callees, whose own tail may tell less. */
static void drop_parts_of_ordinary(stretch_vector *stretches, const struct capture *capture)
{
    VECTOR(const struct stretch *) open = { 0 };

    vector_sort(stretches, compare_places);
    vector_for_each (stretch, stretches) {
        size_t kept = 0;

        if (stretch->is_dropped) {
            vector_push(&open, stretch);
            continue;
        }
        vector_for_each (whole, &open) {
            if ((*whole)->scope != stretch->scope || stretch_end(*whole) <= middle_hit(stretch))
                continue;
            stretch->is_dropped |= is_usual_part_of(capture, stretch, *whole);
            open.items[kept++] = *whole;
        }
        open.len = kept;
    }
    vector_deinit(&open);
}

void findings_drop_ordinary(struct findings *findings, const struct capture *capture, double tests)
{
    CLEANUP(id_map_deinit) struct id_map long_functions = { 0 };
    struct background rare = { 0 };

    if (!findings->stretches.len)
        return;
    forget_backgrounds_of_long_functions(findings, capture, &long_functions);
    vector_sort(&findings->functions, compare_ids);
    vector_for_each (function, &findings->functions) {
        const struct background *own = &findings->backgrounds[*function];
        bool is_repeated = function > findings->functions.items && function[-1] == *function;

        for (size_t i = 0; !is_repeated && own->count < RARE_BELOW && i < own->highest.len; i++)
            background_add_once(&rare, own->highest.items[i]);
    }

    /* From the lowest score up, as each stretch that is ordinary extends the tail for the next. */
    vector_sort(&findings->stretches, compare_scores);
    vector_for_each (stretch, &findings->stretches) {
        struct background *own = &findings->backgrounds[stretch->function];
        struct scored scored = { (float)stretch->score, stretch->scope->samples[stretch_first(stretch)] };
        bool is_rare = own->count < RARE_BELOW && !id_map_get(&long_functions, stretch->function);

        stretch->is_dropped =
            stretch->score <= background_limit(own, tests) ||
            (is_rare && rare.count >= RARE_BELOW && stretch->score <= background_limit(&rare, 1));
        if (stretch->is_dropped && is_rare)
            background_add_once(&rare, scored);
        if (stretch->is_dropped)
            background_add(own, scored.score, stretch->hits, scored.sample);
    }
    vector_for_each (stretch, &findings->stretches)
        stretch->clump = clump_of(&findings->backgrounds[stretch->function], stretch);
    drop_parts_of_ordinary(&findings->stretches, capture);
    stretches_sweep(&findings->stretches);
    vector_deinit(&rare.highest);
}

bool stretch_is_beyond_chance(const struct stretch *stretch, double tests)
{
    double places = fmax(stretch->scope->len / stretch->clump, 1);

    return stretch_evidence(stretch, stretch->usual) / stretch->clump >= log(places * tests / RISK);
}
