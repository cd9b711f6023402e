/* The list of the options that belong to single formats. */
#pragma once

#include "formats/java_options.h"

struct format_options {
    struct java_options java;
};

/* For a command's list of groups. `base` is where a struct format_options lies in its settings. */
/* clang-format off */
#define FORMAT_OPTION_GROUPS_AT(base) \
    { "Java", java_option_table, (base) + offsetof(struct format_options, java), .shapes_stacks = true }
/* clang-format on */
