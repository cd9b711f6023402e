/* What the drawing of a flame graph and the data for its script share. */
#pragma once

#include "analysis/flame/clock.h"
#include "analysis/flame/flame.h"
#include "output/flame/flame_label.h"
#include "output/output_file.h"
#include "profile/frame.h"
#include "profile/weight_unit.h"

/* On each side of the frames, in pixels. */
#define FLAME_MARGIN 10
#define FLAME_CHANGES_MAX 4

/* The functions whose own share of a comparison has changed most, in one direction. */
struct flame_changes {
    struct function_change items[FLAME_CHANGES_MAX];
    size_t len;
};

struct flame_style {
    struct slice title, subtitle;
    struct weight_unit unit;
    double width, row_height, font_size;
    bool follows_window;
    bool is_inverted; /* the root is at the top */
    bool draws_rests; /* frames that are left out get an outline */
    unsigned palette;
    bool colours_by_prefix;
    const uint8_t *findings; /* see struct flame_subject */
    struct flame_changes rises, falls;
    struct flame_clock clock; /* of a chart; otherwise it has no readings */
};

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

/* Pixels per unit of width. */
static inline double flame_picture_scale(const struct flame_picture *picture)
{
    return (picture->style->width - 2 * FLAME_MARGIN) / picture->flame->frames.items[0].width;
}
