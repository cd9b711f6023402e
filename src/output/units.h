/* Times and weights as people read them. */
#pragma once

#include "base/buffer.h"
#include "profile/stack_tree.h"
#include "profile/weight_unit.h"

/* A unit's name comes from the input. */
typedef void text_escaper(struct buffer *out, struct slice text);

/* As in `1,200 cycles` or `12.5 ms`. */
void units_append_weight(struct buffer *out, uint64_t weight, struct weight_unit unit, text_escaper *escape);
/* Of a comparison, as in `1.00 s before, 1.50 s after (+50.0%)`. */
void units_append_change(struct buffer *out, uint64_t before, uint64_t after, struct weight_unit unit,
                         text_escaper *escape);
/* The difference of two percentages, as in `+1.25%` or `0.00%`. */
void units_append_share_change(struct buffer *out, double change);

/* Three or four digits and a unit, as in `12.5 ms`. */
void units_append_duration(struct buffer *out, uint64_t nanoseconds);

/* Seconds with so many decimals, from 1 to 9, after `separator`. */
void units_append_seconds(struct buffer *out, uint64_t nanoseconds, int decimals, char separator);
