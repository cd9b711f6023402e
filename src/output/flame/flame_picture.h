/* What the drawing of a flame graph and the data for its script share. */
#pragma once

#include "output/flame/flame_label.h"
#include "output/flame/flame_svg.h"
#include "profile/frame.h"

struct flame_picture {
    struct output_file *file;
    const struct flame *flame;
    const struct flame_style *style;
    double top, bottom; /* the room above and below the frames */
    uint32_t rows;
    struct flame_label label;
};

struct frame_look {
    struct slice name;
    enum frame_kind kind;
    uint32_t colour;
};

struct frame_look flame_picture_look(const struct flame_picture *picture, const struct flame_frame *frame);

/* Writes every frame for the script, and the script. */
void flame_picture_write_script(struct flame_picture *picture);
