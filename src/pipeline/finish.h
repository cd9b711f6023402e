/* The steps between reading a profile and selecting from it, in their order. Every command takes them, and a
 * batch takes them for each file. */
#pragma once

#include "analysis/renamer.h"
#include "formats/read_options.h"
#include "profile/outcome.h"
#include "profile/profile.h"

struct finish_options {
    const struct read_options *read;
    const struct rewrite_options *rewrite;
    enum event_choice choice;
    unsigned threads;
};

/* Chooses events, sorts timelines, weighs durations, symbolises, renames and filters. What the user should
 * know is added to `notes`. */
struct error *finish_profile(struct profile *profile, const struct finish_options *options,
                             struct outcome *notes);
