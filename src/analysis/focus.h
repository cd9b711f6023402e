/* The functions that match a pattern, each with its direct callers and callees, or with its source lines.
 * Under recursion a stack counts once for the function, and once for each distinct caller, callee or line. */
#pragma once

#include "analysis/call_tree.h"

struct focus_options {
    const regex_vector *patterns;
    bool lists_lines;     /* in the place of callers and callees */
    unsigned limit;       /* of the functions, and of each list of callers or callees; 0 for none */
    double percent_limit; /* likewise, as a share of the whole profile */
};

struct neighbour {
    uint32_t function;
    struct tally total;
};

typedef VECTOR(struct neighbour) neighbour_vector;

struct sampled_line {
    uint32_t file, number; /* both 0 for the code that has no line */
    struct tally total, own;
};

struct focused_function {
    uint32_t name, module; /* the module of one of its frames */
    struct tally total, own;
    neighbour_vector callers, callees; /* heaviest first */
    VECTOR(struct sampled_line) lines; /* by file and number */
};

struct focus {
    struct name_table *names;
    uint32_t event; /* NAME_NONE if the samples name none */
    struct tally total;
    bool has_calls;                            /* some stack of the profile has two frames */
    size_t matched;                            /* functions, before the limits */
    VECTOR(struct focused_function) functions; /* heaviest first */
};

struct needs focus_needs(const struct focus_options *options);

/* For a selected profile that was read with those needs. */
void focus_init(struct focus *focus, const struct profile *profile, const struct focus_options *options);
void focus_deinit(struct focus *focus);
