/* A condition on a key, as in `date>=2026-12-20` or `host~^web`. */
#pragma once

#include "base/regex.h"

struct condition {
    const char *text; /* borrowed; the key and the value are parts of it */
    struct slice key, value;
    bool if_below, if_equal, if_above;
    regex_vector pattern; /* the one of `~` */
};

typedef VECTOR(struct condition) condition_vector;

void conditions_deinit(condition_vector *conditions);

/* Adds one to a condition_vector. It has the form of an option's `parse`. */
struct error *conditions_parse(void *conditions, const char *text);

/* Any thread may call. */
bool condition_holds(const struct condition *condition, struct slice value);

/* An error if a pattern was too costly to match. */
struct error *conditions_check(const condition_vector *conditions);

/* The order of values: by their bytes, except that runs of digits compare as numbers. So `web2` comes before
 * `web10`, and equals `web02`. */
int values_compare(struct slice a, struct slice b);

/* For a message: appends the distinct values in their order, or the first and the last few of many. Sorts
 * them.
 */
void values_describe(struct buffer *out, struct slice *values, size_t count);
