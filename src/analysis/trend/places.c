#include "analysis/trend/places.h"

#include <math.h>

#include "analysis/trend/course_search.h"
#include "analysis/trend/wander.h"

/* The change is known to be there, so these tests need not allow for all functions and times. */
#define LEAST_SPLIT_SCORE 8
#define TAIL_OF_REST 1e-4
#define TAIL_OF_PART 0.02
#define MOST_SPLITS 8
/* A place is left out if no change is so much likelier there than that of the others, as a logarithm. */
#define MOST_DOUBT 4
/* One that has hardly any of the function, by this part of the usual level, must show a z of its own. */
#define SLIGHT_LEVEL 0.05
#define LEAST_Z_IF_SLIGHT 3
#define ROUNDS 3

struct choosing {
    struct regression *regression;
    struct panel *panel;
    const struct rhythm *rhythm;
    struct course course;
    int direction;
    struct critical_cache *cache;
    split_item_vector items;
};

void places_list_slopes(const struct regression *regression, split_item_vector *items)
{
    items->len = 0;
    vector_for_each (track, &regression->panel->tracks) {
        struct slope slope = regression_track_slope(regression, track);

        if (slope.information > 0)
            vector_push(items, (struct split_item){ track, slope });
    }
}

static void choose_items(const struct choosing *choosing, size_t first, size_t end)
{
    panel_choose_all(choosing->panel, false);
    for (size_t i = first; i < end; i++)
        choosing->items.items[i].track->is_chosen = true;
}

static bool have_changed(const struct choosing *choosing, size_t first, size_t end, double tail)
{
    choose_items(choosing, first, end);
    regression_fit(choosing->regression, choosing->course);

    struct trial trial = regression_test(choosing->regression, false, choosing->rhythm->spent_freedom);
    return trial.change.value * choosing->direction > 0 && trial_strength(&trial, tail, choosing->cache) >= 1;
}

/* Takes off the places that have changed most, again and again, until the rest are alike. Those have then
 * changed all or not at all. Returns how many items have changed, which come first. */
static size_t peel(const struct choosing *choosing)
{
    size_t taken = 0, count = choosing->items.len;

    for (int round = 0; round < MOST_SPLITS && taken + 1 < count; round++) {
        struct split split = split_best(choosing->items.items + taken, count - taken, choosing->direction);

        if (split.score < LEAST_SPLIT_SCORE)
            break;
        if (taken && !have_changed(choosing, taken, taken + split.size, TAIL_OF_PART))
            return taken;
        taken += split.size;
    }
    return taken && !have_changed(choosing, taken, count, TAIL_OF_REST) ? taken : count;
}

/* A split cannot set places apart that had too little of the function to be compared with. */
static void drop_doubtful(const struct choosing *choosing)
{
    struct regression *regression = choosing->regression;
    double levels = 0;

    regression_fit(regression, choosing->course);
    if (regression->slope.information == 0)
        return;
    vector_for_each (track, &choosing->panel->tracks)
        levels += track->is_chosen ? track->level * regression_track_slope(regression, track).information : 0;

    double usual = regression->slope.score / regression->slope.information;
    vector_for_each (track, &choosing->panel->tracks) {
        struct slope own = regression_track_slope(regression, track);
        bool is_slight = track->level < SLIGHT_LEVEL * levels / regression->slope.information;
        bool is_doubtful = is_slight || usual * (own.score - own.information * usual / 2) < -MOST_DOUBT;

        track->is_chosen &=
            own.information > 0 &&
            (!is_doubtful || choosing->direction * own.score >= LEAST_Z_IF_SLIGHT * sqrt(own.information));
    }
}

static void choose_tracks(struct choosing *choosing)
{
    struct panel *panel = choosing->panel;

    panel_view(panel, panel->best_fit);
    regression_fit(choosing->regression, choosing->course);
    places_list_slopes(choosing->regression, &choosing->items);

    double wander = wander_measure(choosing->regression).variance;
    vector_for_each (item, &choosing->items)
        item->slope = (struct slope){ item->slope.score / wander, item->slope.information / wander };
    panel_view(panel, choosing->rhythm->factors);

    size_t changed = peel(choosing);
    if (changed < choosing->items.len) {
        choose_items(choosing, 0, changed);
    } else {
        panel_choose_all(panel, true);
        drop_doubtful(choosing);
    }
}

static void choose_the_others(struct panel *panel)
{
    vector_for_each (track, &panel->tracks)
        track->is_chosen = !track->is_chosen;
}

/* The places that have not changed tell what each time was like, as far as they agree beyond their noise. */
static void view_against_the_others(const struct choosing *choosing)
{
    struct panel *panel = choosing->panel;
    CLEANUP(memory_release) double *factors = memory_zeroed(panel->time_count, sizeof(*factors));

    choose_the_others(panel);
    regression_fit(choosing->regression, NO_COURSE);
    choose_the_others(panel);

    double common = regression_common_variance(choosing->regression);
    for (size_t time = 0; time < panel->time_count; time++) {
        const struct instant *instant = &choosing->regression->instants[time];
        double trust = common * instant->weight / (common * instant->weight + 1);

        factors[time] = choosing->rhythm->factors[time] * fmax(1 + trust * instant->residual, SLIGHT_LEVEL);
    }
    panel_view(panel, factors);
}

struct course places_choose(struct regression *regression, const struct rhythm *rhythm, struct course course,
                            int direction, struct critical_cache *cache)
{
    struct choosing choosing = { regression, regression->panel, rhythm, course, direction, cache };

    for (int round = 1;; round++) {
        choose_tracks(&choosing);
        if (round == ROUNDS)
            break;
        view_against_the_others(&choosing);
        course = course_search(regression);
        if (regression->slope.score * direction <= 0 ||
            (course.first == choosing.course.first && course.last == choosing.course.last))
            break;
        choosing.course = course;
    }
    vector_deinit(&choosing.items);
    return choosing.course;
}
