/* Draws single-CPU runs on a time axis, with a row for each CPU or thread. */
#pragma once

#include "output/writer.h"

extern const struct writer runs_svg_writer;
