/* What a command tells the explorer, besides its result. */
#pragma once

#include "analysis/verdict/repetition.h"
#include "base/regex.h"

struct explorer_options {
    bool embeds_source;
    string_vector source_folders;
    const char *over, *by; /* keys of a batch's folder, which stand for time and tracks; or NULL */
    int (*compare_values)(struct slice a, struct slice b); /* the order along `over` */

    /* The words of the command lines that the page shows. The lists own theirs. */
    string_vector operands[SIDE_COUNT]; /* inputs and conditions; a single profile is the side after */
    string_vector verdict_words;
    struct slice shaping_options; /* one to a line */

    const char *symfs;
    bool shows_full_paths;
    const regex_vector *idle; /* NULL where runs and bursts have no meaning */
};
