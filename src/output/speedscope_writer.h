/* The JSON of speedscope. It holds one profile that lists each stack once or, in time order, one profile for
 * each thread of each input. */
#pragma once

#include "output/writer.h"

extern const struct writer speedscope_writer;
