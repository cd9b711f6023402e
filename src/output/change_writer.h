/* The table of a comparison: the functions that grew most, and as many that shrank most. */
#pragma once

#include "output/writer.h"

extern const struct writer comparison_table_writer;
