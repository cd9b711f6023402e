/* Which samples count, by who ran where and when. Zero lets all pass. */
#pragma once

#include "base/regex.h"
#include "profile/sample.h"

struct id_range {
    int32_t first, last;
};

typedef VECTOR(struct id_range) id_set;

struct time_bound {
    bool is_set, is_relative; /* to the input's first sample */
    uint64_t nanoseconds;
};

struct time_range {
    struct time_bound from, to; /* `from` is in and `to` is out */
};

struct sample_filter {
    id_set pids, tids, cpus;
    regex_vector comms;
    struct time_range time;
};

enum sample_field {
    FIELD_PID,
    FIELD_TID,
    FIELD_CPU,
    FIELD_TIME,
    FIELD_COMM,
    FIELD_INPUT,
    FIELD_OTHER_LABELS,
    FIELD_NONE,
};

void sample_filter_deinit(struct sample_filter *filter);

/* Adds a list such as `1,4-7`. */
struct error *id_set_parse(id_set *set, struct slice list);
/* FROM,TO in seconds. Either may be empty, or start with a `+`. */
struct error *time_range_parse(struct time_range *range, struct slice text);

/* Whether the filter asks for one of a sample's own fields, which are all but the comm. */
static inline bool sample_filter_is_active(const struct sample_filter *filter)
{
    return filter->pids.len || filter->tids.len || filter->cpus.len || filter->time.from.is_set ||
           filter->time.to.is_set;
}

/* The first of those fields that the filter asks for and the sample lacks. */
enum sample_field sample_filter_lacks(const struct sample_filter *filter, const struct sample *sample);

/* `start_time` is the time of the input's first sample. */
bool sample_filter_admits(const struct sample_filter *filter, const struct sample *sample,
                          uint64_t start_time);
