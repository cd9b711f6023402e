/* Replaces the sites in a profile by frames. It comes after merging, so each distinct address is looked up
 * once, and a binary is checked against the whole capture before any of its lines is believed. */
#pragma once

#include "formats/read_options.h"
#include "profile/profile.h"
#include "symbols/module.h"

struct module_problem {
    struct slice path; /* in the name table; empty if the text names no modules */
    enum module_state state;
};

typedef VECTOR(struct module_problem) problem_vector;

/* For a profile whose events are chosen. Adds the modules that gave no lines to `problems`, in byte order. */
void sites_resolve(struct profile *profile, const struct read_options *options,
                   const struct debug_paths *paths, problem_vector *problems);
