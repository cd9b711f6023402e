/* The JSON of speedscope. */
#pragma once

#include "output/output_file.h"
#include "profile/profile.h"
#include "profile/weight_unit.h"

/* One profile with each stack once or, `in_time_order`, a profile per thread of each sorted timeline. */
void speedscope_write(struct output_file *file, const struct profile *profile, struct weight_unit unit,
                      bool in_time_order);
