/* Adds source lines and inlined calls from debug information to the frames that have an address. It comes
 * after merging, so each distinct address is looked up once, and a binary is checked against the whole
 * capture before any of its lines is believed. */
#pragma once

#include "profile/outcome.h"
#include "profile/profile.h"
#include "symbols/debug_search.h"

struct symbolise_options {
    const struct debug_paths *paths;
    unsigned frame_fields; /* that the result keeps */
    bool shows_source;     /* in the name of each frame */
    bool adds_inlined;
    bool shows_inlined_source; /* in the names of the calls that are added */
    bool shows_full_paths, keeps_raw_names;
};

/* For a profile whose events are chosen. Each module that gave no lines gets a note. Fails if the
 * system could not give a file: see shortage.h. */
struct error *symbolise(struct profile *profile, const struct symbolise_options *options,
                        struct outcome *notes);
