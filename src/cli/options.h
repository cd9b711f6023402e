/* Reads a command line by tables of options, and prints their help. */
#pragma once

#include "base/option.h"

/* argv[0] is skipped. Operands and texts point into argv. `is_perl_style` allows -long for --long.
 * `shaping` receives the options that shape stacks, in full and one to a line. `released` is from
 * released_options(), and an abbreviation that was unique among those keeps its meaning. */
struct error *options_parse(const struct option_group *groups, const char *released, void *settings, int argc,
                            char **argv, bool is_perl_style, string_vector *operands, struct buffer *shaping);

void options_print_help(const struct option_group *groups);
