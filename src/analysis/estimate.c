#include "analysis/estimate.h"

#include <math.h>

void moments_fill(struct moments *moments, double count)
{
    if (count <= moments->count)
        return;

    double part = moments->count / count;
    moments->squares += moments->mean * moments->mean * moments->count * (1 - part);
    moments->mean *= part;
    moments->count = count;
}

struct spread spread_within(struct moments first, struct moments second)
{
    double freedom = first.count + second.count - 2;

    return (struct spread){ freedom > 0 ? (first.squares + second.squares) / freedom : 0, freedom };
}

static double variance_of_mean(struct moments moments)
{
    return moments.count > 1 ? moments.squares / (moments.count - 1) / moments.count : 0;
}

struct estimate estimate_difference(struct moments first, struct moments second, struct spread spread)
{
    double factor = 1 / first.count + 1 / second.count;
    double excess =
        variance_of_mean(first) + variance_of_mean(second) - spread_within(first, second).variance * factor;

    return (struct estimate){ second.mean - first.mean, sqrt(spread.variance * factor + fmax(excess, 0)),
                              spread.freedom };
}

double estimate_margin(struct estimate estimate, double tail, struct critical_cache *cache)
{
    return estimate.freedom > 0 ? estimate.error * critical_cache_get(cache, tail, estimate.freedom)
                                : INFINITY;
}
