/* The files of a fleet in two dimensions. A time is a value of --over, and a place one of --by; both are
 * known by their rank. A cell is the sum of the files with one time and one place. */
#pragma once

#include "base/vector.h"

/* A change needs so many times, and so many cells, on each side. Fewer may be an incident. */
#define FEWEST_TIMES_ON_SIDE 2
#define FEWEST_CELLS_ON_SIDE 3
#define FEWEST_TIMES_ALONE (2 * FEWEST_CELLS_ON_SIDE)

typedef VECTOR(struct slice) slice_vector;

struct cell {
    uint32_t time, place;
    uint64_t weight; /* 0 if its files are lost or filtered out, and it does not count */
    double samples;
};

struct grid {
    slice_vector times, places;
    VECTOR(struct cell) cells; /* by place, then by time */
    id_vector place_starts;    /* in `cells`, and last its length */
    /* A rhythm, such as the week's, may come round every `period` phases. */
    id_vector phases; /* by time */
    uint32_t period;
};

/* Once the times, places and cells are there: works out the rest. */
void grid_complete(struct grid *grid);
void grid_deinit(struct grid *grid);

/* Whether there are enough times and cells, in the places that have several. */
bool grid_can_show_change(const struct grid *grid);

/* One function's weights. They come in any order, and those of one cell add up. */
struct column_entry {
    uint32_t cell;
    uint64_t weight;
};

typedef VECTOR(struct column_entry) column_vector;

/* How a change runs its course: `first` is the first changed time, and `last` the first with all of the
 * change. They are equal for a step. */
struct course {
    uint32_t first, last;
};

/* From 0 to 1. */
static inline double course_progress(struct course course, uint32_t time)
{
    if (time < course.first || time >= course.last)
        return time >= course.last;
    return (double)(time - course.first + 1) / (course.last - course.first + 1);
}
