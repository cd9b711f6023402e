/* A stretch of one scope in which one function is frequent: what the steps of finding bursts pass on. A
 * sample that has the function is a hit. */
#pragma once

#include "analysis/bursts/capture.h"

/* A burst has so many times the usual share, and so much more. */
#define BURST_FACTOR 3
#define BURST_RISE 0.25
#define BURST_HITS_MIN 4
/* Bursts have at most this part of a scope's samples, or too few would be left to tell what is usual. */
#define BURST_SAMPLES_MAX 0.8

/* Hits that follow one another in a scope. */
struct streak {
    uint32_t first, end;                  /* positions */
    uint32_t hits_before;                 /* in the scope */
    uint64_t weight_before, weight_after; /* of the scope's samples up to those */
};

typedef VECTOR(struct streak) streak_vector;

struct stretch {
    const struct scope *scope;
    uint32_t function;
    streak_vector streaks; /* not empty; in order */
    uint32_t hits;
    double score;          /* the hits, less a part of all its samples */
    double toll;           /* that part */
    double least_rise;     /* of the share, for a burst in this scope */
    uint64_t total_weight; /* of the function in the scope */

    /* Set while it is judged. */
    bool is_dropped;
    double clump;              /* how many of the function's samples usually come together */
    double usual;              /* the function's share of the scope's samples, outside its bursts */
    double share, usual_share; /* by weight */
    uint32_t thread;           /* that has most hits */
    bool is_at_scope_edge, is_edge;
};

typedef VECTOR(struct stretch) stretch_vector;

static inline uint32_t stretch_first(const struct stretch *stretch)
{
    return stretch->streaks.items[0].first;
}

static inline uint32_t stretch_end(const struct stretch *stretch)
{
    return vector_last(&stretch->streaks)->end;
}

static inline uint32_t stretch_len(const struct stretch *stretch)
{
    return stretch_end(stretch) - stretch_first(stretch);
}

static inline uint64_t stretch_first_time(const struct capture *capture, const struct stretch *stretch)
{
    return capture_time(capture, stretch->scope, stretch_first(stretch));
}

static inline uint64_t stretch_last_time(const struct capture *capture, const struct stretch *stretch)
{
    return capture_time(capture, stretch->scope, stretch_end(stretch) - 1);
}

/* A few samples on both sides of a sleep are far apart, and still no long time in the function. */
static inline bool are_enough_hits(const struct capture *capture, uint32_t hits)
{
    return hits >= BURST_HITS_MIN &&
           hits * (double)capture->interval >= BURST_RISE * (double)capture->min_duration;
}

/* Runs the statement that follows with `position` at each hit. */
#define stretch_for_each_hit(position, stretch) \
    vector_for_each (hit_streak, &(stretch)->streaks) \
        for (uint32_t position = hit_streak->first; (position) < hit_streak->end; (position)++)

/* The log-likelihood ratio of so many hits at their own share and at the `usual` one; 0 if they are fewer. */
double stretch_evidence(const struct stretch *stretch, double usual);

/* Whether it has enough hits, and lasts long enough, to be a burst. */
bool stretch_is_long_enough(const struct capture *capture, const struct stretch *stretch);

/* Moves both ends inwards to where the share most likely left and regained the `usual` one. */
void stretch_trim(struct stretch *stretch, double usual);

/* Releases and removes those that are dropped. */
void stretches_sweep(stretch_vector *stretches);
void stretches_deinit(stretch_vector *stretches);
