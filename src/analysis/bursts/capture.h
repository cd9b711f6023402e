/* The busy samples of one input, sorted into the scopes in which functions are judged. A sample is named by
 * its index in the timeline, and has a position in each of its three scopes. */
#pragma once

#include "analysis/bursts/bursts.h"
#include "analysis/idle.h"

/* The functions of a profile, numbered from 1. Frames that differ only in details are one function. */
struct function_table {
    uint32_t *of_frame; /* 0 for a frame that is no code */
    id_vector names;
};

struct function_count {
    uint32_t function, samples;
};

struct scope {
    enum burst_scope kind;
    uint32_t *samples, len; /* in time order */
    uint64_t weight;
    uint64_t first, last;                 /* the times between which its threads are known to live */
    uint32_t parent;                      /* the index of the next wider scope */
    uint32_t largest_part;                /* the samples of the largest of the next narrower ones */
    uint32_t labels;                      /* of a thread */
    bool is_passing;                      /* a short-lived thread, in a pool where that is the rule */
    VECTOR(struct function_count) counts; /* ordered by function */
};

typedef VECTOR(struct scope) scope_vector;

struct capture {
    const struct profile *profile;
    const struct function_table *functions;
    const struct timed_sample *samples;
    size_t len;
    uint64_t interval, min_duration;
    scope_vector scopes[BURST_SCOPE_COUNT];
    uint32_t *orders[BURST_SCOPE_COUNT];  /* hold the scopes' samples */
    uint32_t *threads, *thread_positions; /* by sample */
};

void function_table_init(struct function_table *table, const struct profile *profile);
void function_table_deinit(struct function_table *table);

/* Fills in the scopes, but for their counts. The members before `scopes` are set, and the rest is zero. */
void capture_sort(struct capture *capture, struct idle_judge *idle);
void capture_deinit(struct capture *capture);

/* How many threads are busy side by side in the scope, on average. */
double capture_concurrency(const struct capture *capture, const struct scope *scope);

/* The one of two functions that is nearer to the sample's leaf; 0 if it has neither. */
uint32_t capture_first_of(const struct capture *capture, uint32_t sample, uint32_t one, uint32_t other);

uint32_t scope_count(const struct scope *scope, uint32_t function);

static inline uint64_t capture_time(const struct capture *capture, const struct scope *scope,
                                    uint32_t position)
{
    return capture->samples[scope->samples[position]].time;
}
