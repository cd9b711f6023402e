/* A series is one weight through all repetitions: the total, or a function's own, or its total. */
#pragma once

#include "analysis/moderation.h"
#include "analysis/verdict/repetition.h"

enum scale {
    SCALE_WEIGHT,
    SCALE_SHARE, /* percent of the repetition's total */
    SCALE_COUNT,
};

/* The weight of the functions that set a series' pace; see pace.h. */
struct pace {
    double mean, change;
    double squares, products; /* of its distances from its side's mean; and of those with the series' */
};

struct series {
    struct moments on[SCALE_COUNT][SIDE_COUNT];
    struct moments gaps; /* of the weights of the nth repetitions, if the sides have equally many */
    struct pace pace;
    bool has_callees; /* it is a total that differs from the own weight */
    double samples;   /* in all repetitions */
};

struct function_series {
    uint32_t name;
    struct series own, total;
};

struct series_table {
    const struct repetitions *sides;
    struct series total;
    VECTOR(struct function_series) functions; /* by name, so that no sum depends on the order of ids */
    uint32_t *indexes;                        /* of the functions, by name id */
    bool counts_samples;
    double sample_weight; /* what a sample usually weighs */
};

/* Fills in all but the paces. Borrows the two sides, neither of which is empty. Unless
 * `counts_samples`, the repetitions' samples are not looked at. */
void series_table_init(struct series_table *table, const struct repetitions *sides,
                       const struct name_table *names, bool counts_samples);
void series_table_deinit(struct series_table *table);

static inline struct function_series *series_table_find(const struct series_table *table, uint32_t name)
{
    return &table->functions.items[table->indexes[name]];
}

/* Learns how the functions' own shares vary. */
void series_table_moderate(const struct series_table *table, struct moderation *moderation);

/* Over both sides. */
double series_mean(const struct series *series, enum scale scale);

/* The change of the mean. The moderation may be NULL. */
struct estimate series_change(const struct series *series, enum scale scale,
                              const struct moderation *moderation);

/* The change in weight by the paired test, which has no degrees of freedom if there are no pairs. */
struct estimate series_paired_change(const struct series *series);

/* The standard error that sampling alone gives that change, if the samples are independent. A repetition is
 * taken to have at most `most_samples` of them. */
double series_sampling_error(const struct series_table *table, const struct series *series, enum scale scale,
                             double most_samples);
