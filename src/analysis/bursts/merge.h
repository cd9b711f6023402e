/* One burst shows in several scopes, in the callers of its function and in some callees. This makes one of
 * them, under the name that says most. */
#pragma once

#include "analysis/bursts/stretch.h"

/* Reorders the judged stretches. Adds the bursts in no order, and with no period. */
void stretches_merge(stretch_vector *stretches, const struct capture *capture, burst_vector *bursts);
