/* The explorer: a whole profile, or a comparison with its verdict, in one HTML file. */
#pragma once

#include "output/writer.h"

extern const struct writer explorer_writer, verdict_explorer_writer;
