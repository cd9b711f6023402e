/* Places that wander, each in its own way, differ in their slopes more than the noise between neighbouring
 * times lets one expect. A quick wander shows in residuals that resemble their neighbours. A slow one shows
 * in steps where there should be none: in the middle of what lies before a change, and of what lies after it.
 */
#pragma once

#include "analysis/trend/regression.h"

/* By what factor the variance of a track's slope is larger than its information says: at least 1. It is for
 * all tracks, in the view of the panel's best fit, and for the course of the regression's last fit. */
struct spread wander_measure(const struct regression *regression);
