#pragma once

#include "base/slice.h"

/* The word, of a list that ends in NULL, that `typed` most likely meant; NULL if none is close. */
const char *spelling_nearest(struct slice typed, const char *const *words);
