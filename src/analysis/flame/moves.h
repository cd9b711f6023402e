/* Tells code that has moved to another caller from code that has come or gone. */
#pragma once

#include "analysis/flame/flame.h"

/* A frame that only one side of a comparison has is marked as moved if its function's weight in all places
 * has changed by much less than such frames account for. `changes` are those of all functions. */
void flame_mark_moves(struct flame *flame, const struct comparison *comparison, const change_vector *changes);
