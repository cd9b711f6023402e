/* What version 0.1.0 understood. Scripts rely on it, so no later command or option may take its place. The
 * lists never change: a new option needs no entry. */
#pragma once

#include "base/slice.h"

/* The long options that the command had, with a space after each. NULL if there was no such command. An entry
 * such as `co=context` is an abbreviation that worked although it was not unique. */
const char *released_options(const char *command);

/* The one of those options that `typed` stood for. Empty if it was unknown or ambiguous. */
struct slice released_meaning(const char *options, struct slice typed);
