/* The source of focused functions: their sampled lines, with the text of those and of the lines around them.
 */
#pragma once

#include "analysis/focus.h"
#include "profile/outcome.h"
#include "symbols/source_file.h"

struct listing_row {
    struct sampled_line line; /* its tallies are 0 if it is only there for context */
    uint32_t found_at;        /* the path of the file that was read; NAME_NONE if there is none */
    struct slice text;        /* `data` is NULL if it is not known */
};

typedef VECTOR(struct listing_row) listing_row_vector;

struct listing {
    const struct focus *focus;
    listing_row_vector *rows; /* by function: the heaviest file first, and last the code with no line */
    VECTOR(struct source_file) files;
    struct id_map file_indexes; /* plus 1 */
};

/* `focus` must outlive it. `notes` hears of files that are missing, or that do not fit the profile. */
void listing_init(struct listing *listing, const struct focus *focus, const struct source_search *search,
                  struct outcome *notes);
/* A zeroed listing may be passed. */
void listing_deinit(struct listing *listing);
