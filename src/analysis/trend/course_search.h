/* Finds the step or the ramp that the chosen tracks of a panel follow best, in its present view. */
#pragma once

#include "analysis/trend/regression.h"

/* Leaves the regression fitted to the result, which is NO_COURSE if no track has two points. */
struct course course_search(struct regression *regression);

/* Whether the chosen tracks have enough points on both sides to tell a change from an incident. */
bool course_is_borne_out(const struct regression *regression);
