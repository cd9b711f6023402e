/* The options that rename, hide or match a frame, worked out once per distinct name. */
#pragma once

#include "base/regex.h"
#include "profile/name_table.h"

/* Zero changes nothing. */
struct rewrite_options {
    bool demangles, strips_ids, folds_recursion;
    regex_vector renames, hides, includes, excludes;
    string_vector skip_after;

    bool keeps_arguments; /* of a demangled name */
    bool has_no_roots;    /* the first frame of a stack is no thread's name */
};

struct renamed {
    uint32_t name;
    bool is_known, is_hidden, is_included, is_excluded, cuts_callers;
};

struct renamer {
    const struct rewrite_options *options;
    struct name_table *names;
    struct renamed *frames, *roots; /* by id, for the names that the table had at the start */
    regex_vector id_patterns, root_patterns;
    struct buffer text, scratch;
};

void rewrite_options_deinit(struct rewrite_options *options);
bool rewrite_options_are_active(const struct rewrite_options *options);

void renamer_init(struct renamer *renamer, const struct rewrite_options *options, struct name_table *names);
void renamer_deinit(struct renamer *renamer);

const struct renamed *renamer_get(struct renamer *renamer, uint32_t name, bool is_root);

/* An error if a pattern was too costly to match. */
struct error *renamer_check(const struct renamer *renamer);
