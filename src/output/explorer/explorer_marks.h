/* The runs and bursts that an explorer marks below its heat map. */
#pragma once

#include "base/regex.h"
#include "output/explorer/explorer_rows.h"
#include "output/json.h"

/* A list of objects with `kind`, `name`, and `from` and `to` in ticks. The profile stays as it is. */
json_t *explorer_marks_find(const struct profile *profile, const struct explorer_rows *rows,
                            const regex_vector *idle);
