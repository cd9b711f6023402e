#include "analysis/trend/split.h"

#include <math.h>

#define ROUNDS 3

static double log_factorial(size_t number)
{
    double n = (double)number;

    /* Stirling's formula, which is off by less than 0.003 from 1 on. */
    return (n + 0.5) * log(n) - n + 0.5 * log(2 * M_PI) + 1 / (12 * n);
}

double split_penalty(size_t size, size_t count)
{
    return 2 * (log_factorial(count) - log_factorial(size) - log_factorial(count - size) +
                log((double)count - 1));
}

double split_contrast(struct slope part, struct slope all)
{
    double share = part.information / all.information, variance = part.information * (1 - share);

    return variance > 1e-9 * all.information ? (part.score - share * all.score) / sqrt(variance) : 0;
}

static int compare_items(const void *left, const void *right)
{
    const struct split_item *a = left, *b = right;

    return a->key != b->key ? ORDER_OF(b->key, a->key) : ORDER_OF(a->track, b->track);
}

static struct split best_in_order(const struct split_item *items, size_t count, struct slope all,
                                  int direction)
{
    struct split best = { .score = -INFINITY };
    struct slope part = { 0 };

    for (size_t size = 1; size < count; size++) {
        slope_add(&part, items[size - 1].slope);

        double contrast = direction * split_contrast(part, all);
        if (contrast <= 0 || contrast * contrast <= best.score)
            continue;

        double score = contrast * contrast - split_penalty(size, count);
        if (score > best.score)
            best = (struct split){ size, part, .score = score };
    }
    for (size_t i = best.size; i < count; i++)
        slope_add(&best.rest, items[i].slope);
    return best;
}

struct split split_best(struct split_item *items, size_t count, int direction)
{
    struct slope all = { 0 };
    struct split split = { .score = -INFINITY };

    for (size_t i = 0; i < count; i++)
        slope_add(&all, items[i].slope);
    /* The first order is by z. The later ones are by how much likelier one side's slope is than the other's.
     */
    for (int round = 0; round < ROUNDS && count > 1 && (!round || split.size); round++) {
        double middle =
            round
                ? (split.part.score / split.part.information + split.rest.score / split.rest.information) / 2
                : all.score / all.information;

        for (struct split_item *item = items; item < items + count; item++)
            item->key = direction * (item->slope.score - middle * item->slope.information) /
                        (round ? 1 : sqrt(item->slope.information));
        qsort(items, count, sizeof(*items), compare_items);
        split = best_in_order(items, count, all, direction);
    }
    return split;
}
