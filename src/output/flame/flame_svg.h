/* A flame graph as one SVG file, which is a whole picture even where scripts are turned off. */
#pragma once

#include "output/flame/flame_picture.h"

void flame_write_svg(struct output_file *file, const struct flame *flame, const struct flame_style *style);
