/* The interactive part of a flame graph: the script that zooms and searches, and the data that it reads. */
#pragma once

#include "output/flame/flame_picture.h"

/* A browser stays quick with a picture of their sum: the frames as they are drawn, the list of those that
 * zooming can show, and the packed stacks of the rest. */
#define FLAME_DRAWN_BUDGET 2200000
#define FLAME_LISTED_BUDGET 2400000
#define FLAME_HIDDEN_BUDGET 2800000

/* For struct flame_options. */
struct flame_cost flame_script_name_cost(struct slice name);

/* Writes the list of all frames, also those too narrow to be drawn at first, and then the script. */
void flame_script_write(struct flame_picture *picture);
