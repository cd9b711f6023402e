/* Stacks as the lines of a spill (spill.h), and back. In a coded line each frame is written with the fields
 * that a dictionary keeps, and the labels follow the leaf. In a plain one a frame is its name. */
#pragma once

#include "profile/profile.h"
#include "store/pack_builder.h"
#include "store/spill.h"

/* Writes a spill of coded lines. `label_of` gives the label of an event, by its name. */
struct error *stack_lines_write(const struct profile *profile, const char *path,
                                struct slice (*label_of)(void *context, uint32_t event), void *context);

struct line_reading {
    bool is_coded;
    bool has_roots; /* of plain lines: the first frame is the name of a thread */
    size_t memory;  /* the stacks are passed on whenever they take this much */
    /* Fills in the flags and the units of an event that has its label. */
    void (*describe)(void *context, struct record_event *event);
    /* Optional: the number of samples of a plain line. */
    uint64_t (*count_samples)(void *context, uint64_t weight);
    struct error *(*take)(void *context, const struct file_stacks *stacks);
    void *context;
};

/* Merges the spills, which are those of one file, and rounds the weights. */
struct error *stack_lines_read(const char *const *paths, size_t count, const struct line_reading *reading);
