/* One spelling for all the ways to write the same options, so that a stored result is found again. */
#pragma once

#include "cli/options.h"

/* Takes options as options_parse() gives them in `shaping`, and appends them in the same form: sorted by
 * name, without those that a later one overrides or repeats, and with no needless `./` or `/` in a path. */
void option_key_append(struct buffer *out, const struct option_group *groups, const char *options);
