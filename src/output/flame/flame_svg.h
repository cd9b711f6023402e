/* A flame graph as one SVG file, which is a whole picture even where its script does not run. */
#pragma once

#include "analysis/flame.h"
#include "output/output_file.h"
#include "profile/weight_unit.h"

/* On each side of the frames, in pixels. */
#define FLAME_MARGIN 10

struct flame_style {
    struct slice title, subtitle;
    struct weight_unit unit;
    double width, row_height, font_size;
    bool follows_window;
    bool is_inverted; /* the root is at the top */
    unsigned palette;
    bool colours_by_prefix;
};

void flame_write_svg(struct output_file *file, const struct flame *flame, const struct flame_style *style);
