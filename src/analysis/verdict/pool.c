#include "analysis/verdict/pool.h"

/* A share of 1. The squares of 2^32 repetitions still fit. */
#define WHOLE_SHARE 0x1p48

__extension__ typedef unsigned __int128 wide_number;

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    vector_deinit(&pool->functions);
    id_map_deinit(&pool->indexes);
    free(pool);
}

static void add_value(struct exact_sums *sums, uint64_t value)
{
    sums->values += value;
    sums->squares += (wide_number)value * value;
}

static void add_amount(struct pooled *pooled, struct amount amount, double total)
{
    if (!amount.weight)
        return;

    double share = (double)amount.weight / total * WHOLE_SHARE;
    int64_t rounded = (int64_t)share;

    pooled->count++;
    pooled->samples += amount.samples;
    add_value(&pooled->weights, amount.weight);
    add_value(&pooled->shares, (uint64_t)rounded);
    pooled->share_rests += (uint64_t)(int64_t)((share - (double)rounded) * WHOLE_SHARE);
}

void pool_add(struct pool *pool, const struct repetition *repetition)
{
    double total = (double)repetition->total.weight;

    add_amount(&pool->total, repetition->total, total);
    vector_for_each (function, &repetition->functions) {
        uint32_t index = id_map_intern(&pool->indexes, function->name, (uint32_t)pool->functions.len + 1) - 1;

        if (index == pool->functions.len)
            vector_push(&pool->functions, (struct pooled_function){ function->name });
        add_amount(&pool->functions.items[index].own, function->own, total);
        add_amount(&pool->functions.items[index].total, function->total, total);
    }
}

/* The squares are first taken around the whole part of the mean, so that no digits are lost. */
static struct moments moments_of(struct exact_sums sums, uint64_t count, double unit)
{
    if (!count)
        return (struct moments){ 0 };

    wide_number whole = sums.values / count, rest = sums.values % count;
    double fraction = (double)rest / (double)count;
    double squares = (double)(sums.squares - whole * (sums.values + rest)) - (double)rest * fraction;

    return (struct moments){ (double)count, ((double)whole + fraction) * unit, squares * unit * unit };
}

struct moments pooled_weights(const struct pooled *pooled)
{
    return moments_of(pooled->weights, pooled->count, 1);
}

struct moments pooled_shares(const struct pooled *pooled)
{
    struct moments shares = moments_of(pooled->shares, pooled->count, 100 / WHOLE_SHARE);

    if (pooled->count)
        shares.mean += 100 * (double)pooled->share_rests / WHOLE_SHARE / WHOLE_SHARE / shares.count;
    return shares;
}
