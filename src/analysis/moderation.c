#include "analysis/moderation.h"

#include <math.h>

#include "base/search.h"

#define BAND_SIZE 40
#define FEWEST_POINTS 4
/* However well the neighbours agree, one function may be unlike them. */
#define MOST_FREEDOM 24
/* The knees that are tried lie this many doublings to either side of a band's middle. */
#define KNEE_RANGE 8

static int compare_heaviest_first(const void *left, const void *right)
{
    const struct variance_point *a = left, *b = right;

    return a->mean != b->mean ? ORDER_OF(b->mean, a->mean) : ORDER_OF(b->variance, a->variance);
}

static double shape(double mean, double knee)
{
    return mean * (1 + mean / knee);
}

static struct moments log_ratios(const struct variance_point *points, size_t count, double knee)
{
    struct moments ratios = { 0 };

    for (size_t i = 0; i < count; i++)
        moments_add(&ratios, log(points[i].variance / shape(points[i].mean, knee)));
    return ratios;
}

/* By how much the logarithm of a variance with so many degrees is too small on average. */
static double log_bias(double freedom)
{
    return log(freedom / 2) - digamma(freedom / 2);
}

static struct variance_band fit_band(const struct variance_point *points, size_t count, double freedom)
{
    struct variance_band band = { points[count - 1].mean };
    struct moments best = { .squares = INFINITY };

    for (int step = -KNEE_RANGE; step <= KNEE_RANGE; step += 2) {
        double knee = ldexp(points[count / 2].mean, step);
        struct moments ratios = log_ratios(points, count, knee);

        if (ratios.squares < best.squares) {
            best = ratios;
            band.knee = knee;
        }
    }

    /* The scatter beyond chance tells how much the true variances differ. It is taken one standard error
     * higher, so that a few functions which happen to agree do not count for much. */
    double spare = (double)count - 2;
    double excess = best.squares / spare * (1 + sqrt(2 / spare)) - trigamma(freedom / 2);
    double most = fmin(MOST_FREEDOM, spare * freedom / 2);

    band.freedom = floor(excess > 0 ? fmin(2 * trigamma_inverse(excess), most) : most);
    if (band.freedom > 0)
        band.scale = exp(best.mean + log_bias(freedom) - log_bias(band.freedom));
    return band;
}

void moderation_init(struct moderation *moderation, struct variance_point *points, size_t count,
                     double freedom)
{
    size_t kept = 0;

    *moderation = (struct moderation){ 0 };
    for (size_t i = 0; i < count; i++) {
        if (points[i].mean > 0 && points[i].variance > 0)
            points[kept++] = points[i];
    }
    if (kept < FEWEST_POINTS || freedom <= 0)
        return;
    qsort(points, kept, sizeof(*points), compare_heaviest_first);
    for (size_t first = 0, len; first < kept; first += len) {
        len = kept - first < BAND_SIZE * 3 / 2 ? kept - first : BAND_SIZE;
        vector_push(&moderation->bands, fit_band(points + first, len, freedom));
    }
}

void moderation_deinit(struct moderation *moderation)
{
    vector_deinit(&moderation->bands);
}

struct spread moderation_apply(const struct moderation *moderation, double mean, struct spread own)
{
    if (!moderation->bands.len)
        return own;

    const struct variance_band *bands = moderation->bands.items;
    const struct variance_band *band =
        &bands[search_count(i, moderation->bands.len - 1, bands[i].least_mean > mean)];
    double freedom = own.freedom + band->freedom;
    double variance =
        (own.variance * own.freedom + band->scale * shape(mean, band->knee) * band->freedom) / freedom;

    /* A function that varies more than its neighbours may really do so, as a garbage collector does. */
    return (struct spread){ fmax(variance, own.variance), freedom };
}
