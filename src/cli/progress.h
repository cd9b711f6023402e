/* A line on standard error that shows how far a job has come. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

struct progress {
    uint64_t total; /* bytes; 0 if an input's size is not known */
    double start;
    bool is_drawn;
};

/* False if standard error is no terminal that can redraw a line. */
bool progress_is_possible(void);

void progress_init(struct progress *progress, const string_vector *paths);
/* Erases the line. */
void progress_deinit(struct progress *progress);

void progress_show(struct progress *progress, uint64_t done);
