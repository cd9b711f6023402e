/* Sums a profile's stacks by the keys of a report. */
#pragma once

#include "base/key_set.h"
#include "base/regex.h"
#include "profile/needs.h"
#include "profile/profile.h"

enum rank_key {
    RANK_PID,
    RANK_TID,
    RANK_CPU,
    RANK_COMM,
    RANK_INPUT,
    RANK_DSO,
    RANK_SYMBOL,
    RANK_SRCLINE,
    RANK_SRCFILE,
    RANK_PARENT,
    RANK_TIME,
    RANK_FIRST_LABEL, /* this and the rest stand for the `labels` of the options */
    RANK_KEY_COUNT = RANK_FIRST_LABEL + 6,
};

/* Ends in NULL. */
extern const char *const rank_key_names[RANK_FIRST_LABEL + 1];

static inline bool rank_key_is_number(enum rank_key key)
{
    return key <= RANK_CPU || key == RANK_TIME;
}

struct rank_keys {
    enum rank_key items[RANK_KEY_COUNT];
    size_t len;
};

bool rank_keys_have(const struct rank_keys *keys, enum rank_key key);

struct rank_options {
    struct rank_keys keys;
    const string_vector *labels; /* further keys, such as those of a batch's layout */
    regex_vector parents;
    uint64_t bucket; /* the nanoseconds of a slice of time */
    bool has_children;
    bool shows_full_paths; /* of source files */
    unsigned limit;        /* 0 for none */
    double percent_limit;
};

static inline const char *rank_key_name(const struct rank_options *options, enum rank_key key)
{
    return key < RANK_FIRST_LABEL ? rank_key_names[key] : options->labels->items[key - RANK_FIRST_LABEL];
}

struct rank_sums {
    uint64_t weight, samples; /* its own */
};

struct ranking {
    const struct rank_options *options;
    struct name_table *names;
    uint32_t event; /* NAME_NONE if the samples name none */
    struct tally total;
    id_vector rows; /* the numbers of those within the limits; by time, and then heaviest first */
    VECTOR(struct rank_sums) sums;  /* by number */
    VECTOR(uint64_t) with_children; /* by number, if they were asked for */
    struct key_set cells;           /* by number: an id for each key */
    /* The cells of RANK_SRCLINE, with ids from 1. There may be one for each sample, so they are no names. */
    struct key_set lines;
};

struct needs ranking_needs(const struct rank_options *options);

/* For a selected profile that was read with those needs. `paths` are the inputs. */
void ranking_init(struct ranking *ranking, const struct profile *profile, const struct rank_options *options,
                  const char *const *paths);
void ranking_deinit(struct ranking *ranking);

/* `row` is a number from `rows`, and `column` an index of the keys. */
struct slice ranking_cell(const struct ranking *ranking, uint32_t row, size_t column);

/* What a row is ranked by. */
static inline uint64_t ranking_weight(const struct ranking *ranking, uint32_t row)
{
    return ranking->with_children.len ? ranking->with_children.items[row] : ranking->sums.items[row].weight;
}

static inline double ranking_percent(const struct ranking *ranking, uint64_t weight)
{
    return percent_of(weight, ranking->total.weight);
}
