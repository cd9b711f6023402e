/* The interactive part of a flame graph: the script that zooms and searches, and the data that it reads. */
#pragma once

#include "output/flame/flame_picture.h"

/* Writes the list of all frames, also those too narrow to be drawn at first, and then the script. */
void flame_script_write(struct flame_picture *picture);
