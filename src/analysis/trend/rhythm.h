/* What comes round regularly in a function's share, such as a weekend. */
#pragma once

#include "analysis/trend/regression.h"

struct rhythm {
    double *factors;      /* by time; all 1 if there is no rhythm */
    double spent_freedom; /* on finding them */
};

void rhythm_init(struct rhythm *rhythm, const struct grid *grid);
void rhythm_deinit(struct rhythm *rhythm);

void rhythm_clear(struct rhythm *rhythm, const struct grid *grid);

/* From the residuals of a regression in the view of the rhythm: changes the factors by what the residuals of
 * a phase have in common. False, with nothing changed, if there is no rhythm yet and that is within chance.
 */
bool rhythm_learn(struct rhythm *rhythm, const struct regression *regression);
