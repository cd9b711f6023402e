/* The sites of a profile, taken apart and grouped by module. */
#pragma once

#include "formats/perf/perf_frame.h"
#include "profile/profile.h"
#include "symbols/module.h"

struct site {
    uint32_t name;
    unsigned flags;
    size_t first_frame, frame_count; /* innermost first; all but the last were printed as inlined */
    struct slice module;             /* of the last frame */
    bool has_source;                 /* the input gives its line, or says that there is none */
};

/* Slices point into the name table. */
struct site_list {
    VECTOR(struct site) sites;                /* sorted by module */
    VECTOR(struct printed_address) addresses; /* one per site */
    VECTOR(struct perf_frame) frames;
};

/* Takes the sites below the chosen events. */
void site_list_init(struct site_list *list, const struct profile *profile);
void site_list_deinit(struct site_list *list);
