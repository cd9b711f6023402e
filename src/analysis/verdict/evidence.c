#include "analysis/verdict/evidence.h"

#include <math.h>

#include "base/search.h"

/* The weights lean one way if a test of this level says so. */
#define LEANING_TAIL 0.2
#define MISS_CHANCE 0.1
#define MOST_REPETITIONS 1000

static double tail_of(const struct evidence *evidence, enum trial trial)
{
    static const double parts[TRIAL_COUNT] = { [TRIAL_DIRECT] = 1, [TRIAL_PAIRED] = 1, [TRIAL_PACED] = 8 };
    double sum = 0;

    for (enum trial other = 0; other < TRIAL_COUNT; other++)
        sum += evidence->trials[other].freedom > 0 ? parts[other] : 0;
    return evidence->tail * parts[trial] / sum;
}

static double margin_at(const struct evidence *evidence, enum trial trial, double tail,
                        struct critical_cache *cache)
{
    return fmax(estimate_margin(evidence->trials[trial], tail, cache),
                evidence->least_error * critical_cache_get(cache, tail, INFINITY));
}

static double margin_of(const struct evidence *evidence, enum trial trial, struct critical_cache *cache)
{
    return margin_at(evidence, trial, tail_of(evidence, trial), cache);
}

static double unpaced_margin_at(const struct evidence *evidence, double tail, struct critical_cache *cache)
{
    return fmin(margin_at(evidence, TRIAL_DIRECT, tail, cache),
                margin_at(evidence, TRIAL_PAIRED, tail, cache));
}

/* How far from 0 the change lies at least, by the paced test; 0 or less if it finds nothing. */
static double paced_bound(const struct evidence *evidence, struct critical_cache *cache)
{
    double direct = evidence->trials[TRIAL_DIRECT].value;
    double paced = evidence->trials[TRIAL_PACED].value * copysign(1, direct);

    /* The others account for most of it, so the change is more likely theirs. */
    if (fabs(direct) < paced / 2)
        return 0;
    return fmin(paced - margin_of(evidence, TRIAL_PACED, cache),
                fabs(direct) - unpaced_margin_at(evidence, LEANING_TAIL, cache));
}

struct interval evidence_interval(const struct evidence *evidence, struct critical_cache *cache)
{
    double value = evidence->trials[TRIAL_DIRECT].value, bound = paced_bound(evidence, cache);
    double margin = fmin(margin_of(evidence, TRIAL_DIRECT, cache), margin_of(evidence, TRIAL_PAIRED, cache));
    struct interval interval = { value - margin, value + margin, margin };

    if (bound > 0 && value > 0)
        interval.low = fmax(interval.low, bound);
    else if (bound > 0)
        interval.high = fmin(interval.high, -bound);
    return interval;
}

double evidence_reach(const struct evidence *evidence, struct critical_cache *cache)
{
    double reaches[TRIAL_COUNT], luck = unpaced_margin_at(evidence, MISS_CHANCE, cache);
    /* Both of paced_bound()'s conditions on the weights themselves. */
    double leaning = luck + fmax(unpaced_margin_at(evidence, LEANING_TAIL, cache), luck);

    for (enum trial trial = 0; trial < TRIAL_COUNT; trial++)
        reaches[trial] = margin_of(evidence, trial, cache) + margin_at(evidence, trial, MISS_CHANCE, cache);

    double reach =
        fmin(fmin(reaches[TRIAL_DIRECT], reaches[TRIAL_PAIRED]), fmax(reaches[TRIAL_PACED], leaning));
    /* Noise grows with the weight, so the side that has risen by this much varies more than it does now. */
    double growth = evidence->before > 0 ? 1 + reach / evidence->before : 1;

    return reach * sqrt((1 + growth * growth) / 2);
}

static double reach_with(struct evidence evidence, double before, double after, double count,
                         struct critical_cache *cache)
{
    double factor = sqrt(2 / count / (1 / before + 1 / after));

    evidence.least_error *= factor;
    for (enum trial trial = 0; trial < TRIAL_COUNT; trial++) {
        evidence.trials[trial].error *= factor;
        if (evidence.trials[trial].freedom > 0)
            evidence.trials[trial].freedom += (2 * count - before - after) / (trial == TRIAL_PAIRED ? 2 : 1);
    }
    return evidence_reach(&evidence, cache);
}

unsigned evidence_repetitions_for(const struct evidence *evidence, double reach, double before, double after,
                                  struct critical_cache *cache)
{
    size_t too_few =
        search_count(count, MOST_REPETITIONS + 1,
                     count < 2 || reach_with(*evidence, before, after, (double)count, cache) > reach);

    return too_few > MOST_REPETITIONS ? 0 : (unsigned)too_few;
}
