/* A table of options, which feeds the parser, --help and the completions. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

enum option_kind {
    OPTION_FLAG,   /* sets a bool */
    OPTION_UNFLAG, /* clears a bool */
    OPTION_TEXT,   /* const char * */
    OPTION_TEXTS,  /* adds to a string_vector */
    OPTION_INPUTS, /* the same for its value and the operands up to the next option, which are all inputs */
    OPTION_REGEX,  /* adds to a regex_vector */
    OPTION_COUNT,  /* unsigned, from 1 to `most` */
    OPTION_SIZE,   /* size_t, from 1 to `most`, with an optional K, M or G */
    OPTION_CHOICE, /* an enum: the index among `choices`, where "" stands for one that cannot be asked for */
    OPTION_CUSTOM, /* `parse` sets the field; the option takes a value if it has a `value_name` */
};

struct cli_option {
    const char *name;
    char letter;
    enum option_kind kind;
    size_t field; /* its offset in the group's struct */
    const char *value_name;
    const char *help; /* NULL for another spelling of an option, which --help leaves out */
    uint64_t most;
    const char *const *choices; /* ends in NULL; unless the option is a choice, only for completion */
    /* An error says what is wrong with the value, and need not name the option. */
    struct error *(*parse)(void *field, const char *value);
};

/* A command's options are a list of these, ended by a zeroed entry. */
struct option_group {
    const char *title;
    const struct cli_option *options; /* ended by a zeroed entry */
    size_t base;                      /* the offset of the group's struct in the command's settings */
    bool shapes_stacks;               /* they change stacks, so a stored result depends on them */
};

/* For the `parse` of an option whose choices are not a fixed list. */
struct error *option_parse_choice(const char *const *choices, const char *value, unsigned *index);

/* The `parse` of an option whose value is a TIME. They set a uint64_t to nanoseconds; an interval is above 0.
 */
struct error *option_parse_duration(void *field, const char *value);
struct error *option_parse_interval(void *field, const char *value);
