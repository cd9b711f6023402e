/* Samples are not independent: a request that takes 10 ms gives its functions ten in a row. So what chance
 * can do is learnt from the capture itself. In steady work, the highest scores of a function's stretches thin
 * out exponentially, and a burst lies far beyond where that tail ends. */
#pragma once

#include "analysis/bursts/stretch.h"

/* The tail is fitted to so many scores at most. */
#define TAIL_LEN 64

struct scored {
    float score;
    uint32_t sample; /* the stretch's first */
};

struct moments {
    double sum, sum_of_squares;
};

static inline void moments_add(struct moments *moments, double value)
{
    moments->sum += value;
    moments->sum_of_squares += value * value;
}

/* The stretches of a function that are no bursts. Zero is none. */
struct background {
    VECTOR(struct scored) highest; /* in falling order */
    size_t count;
    struct moments scores, hits;
};

void background_keep(struct background *background, struct scored scored);

static inline void background_add(struct background *background, double score, uint32_t hits, uint32_t sample)
{
    background->count++;
    moments_add(&background->scores, score);
    moments_add(&background->hits, hits);
    if (background->highest.len <= TAIL_LEN || (float)score > background->highest.items[TAIL_LEN].score)
        background_keep(background, (struct scored){ (float)score, sample });
}

/* What was found in scopes of one kind that are alike: the threads of a pool, or one wider scope. */
struct findings {
    struct background *backgrounds; /* by function */
    id_vector functions;            /* those that occur; may repeat */
    stretch_vector stretches;
};

void findings_init(struct findings *findings, size_t function_count);
void findings_deinit(struct findings *findings);
/* Forgets the backgrounds. */
void findings_clear(struct findings *findings);

/* Drops the stretches that only continue the tail of their function's scores, and sets `clump` in the others.
 * `tests` is the number of functions in which chance could have made one. */
void findings_drop_ordinary(struct findings *findings, const struct capture *capture, double tests);

/* Whether so many hits are beyond chance at the stretch's `usual` share, if each `clump` counts as one. */
bool stretch_is_beyond_chance(const struct stretch *stretch, double tests);
