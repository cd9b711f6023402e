/* Decides which stretches are bursts, once those that chance explains are gone. */
#pragma once

#include "analysis/bursts/stretch.h"

/* Trims the stretches, keeps the bursts, and fills in the rest of their members. `tests` is the number of
 * pairs of a function and a scope in the capture. */
void stretches_judge(stretch_vector *stretches, const struct capture *capture, double tests);
