/* The steps between reading a profile and selecting from it, in their order. */
#pragma once

#include "analysis/renamer.h"
#include "analysis/sites.h"

struct finish_options {
    const struct read_options *read;
    const struct rewrite_options *rewrite;
    const struct debug_paths *debug_paths;
    enum event_choice choice;
    unsigned threads;
};

/* What the user may want to know. Zero it first, and free `problems`. */
struct finish_remarks {
    uint64_t unmeasured; /* waits or threads whose time is not known */
    problem_vector problems;
};

/* Chooses events, sorts timelines, weighs durations, looks up source lines, renames and filters. */
struct error *finish_profile(struct profile *profile, const struct finish_options *options,
                             struct finish_remarks *remarks);
