/* What stands above a flame graph: its title, subtitle and legend, the greatest changes of a comparison, and
 * the axis of a chart. Each wraps to the picture's width. */
#pragma once

#include "output/flame/flame_picture.h"

/* Returns its height. */
double flame_header_append(struct buffer *out, const struct flame_picture *picture);
