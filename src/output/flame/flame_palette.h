/* The colours of frames, as 0xRRGGBB. All are light enough for dark text. */
#pragma once

#include "profile/frame.h"

/* The values of --colors, ending in NULL. A palette is an index of these. */
extern const char *const flame_palette_names[];

/* Depends on nothing but its arguments, so a function keeps its colour from one graph to the next.
 * `is_by_prefix` gives names that start alike similar shades. */
uint32_t flame_colour(unsigned palette, struct slice name, enum frame_kind kind, bool is_by_prefix);
/* What a legend shows for the kind. */
uint32_t flame_colour_of_kind(unsigned palette, enum frame_kind kind);

/* For a comparison: red for a frame that grew, and blue for one that shrank. */
uint32_t flame_colour_of_change(double before, double after, double total);
/* Yellow, for one that has moved. */
uint32_t flame_colour_of_move(double width, double total);
#define FLAME_COLOUR_VANISHED 0xa9b4e8
#define FLAME_COLOUR_NEUTRAL 0xdcdde1

/* What a verdict says of a function. */
enum flame_finding {
    FINDING_NONE,
    FINDING_ROSE,
    FINDING_CALLEES_ROSE,
    FINDING_FELL,
    FINDING_CALLEES_FELL,
    FINDING_MOVED,
};

uint32_t flame_colour_of_finding(enum flame_finding finding);
