/* The options of the commands that draw a flame graph. */
#pragma once

#include "base/option.h"
#include "output/flame/flame_writer.h"

/* For a struct drawing_options. */
extern const struct cli_option drawing_option_table[];
