/* The options that rename, hide or match a frame, worked out once per distinct name. */
#pragma once

#include "base/regex.h"
#include "profile/frame.h"

/* Zero changes nothing. */
struct rewrite_options {
    bool demangles, strips_ids, folds_recursion;
    regex_vector renames, hides, includes, excludes;
    string_vector skip_after;

    bool keeps_arguments; /* of a demangled name */
    unsigned kept_fields; /* of a frame, in the result: enum frame_field */
};

struct renamed {
    uint32_t frame, name;
    bool is_known, is_labels, is_hidden, is_included, is_excluded, cuts_callers;
};

struct renamer {
    const struct rewrite_options *options;
    struct name_table *names;
    struct renamed *frames; /* by id, for the names that the table had at the start */
    regex_vector id_patterns, root_patterns;
    struct buffer text, scratch, bare;
};

void rewrite_options_deinit(struct rewrite_options *options);
bool rewrite_options_are_active(const struct rewrite_options *options);

/* The fields of a frame that the options look at. */
unsigned rewrite_options_frame_fields(const struct rewrite_options *options);

void renamer_init(struct renamer *renamer, const struct rewrite_options *options, struct name_table *names);
void renamer_deinit(struct renamer *renamer);

const struct renamed *renamer_get(struct renamer *renamer, uint32_t id);

/* An error if a pattern was too costly to match. */
struct error *renamer_check(const struct renamer *renamer);
