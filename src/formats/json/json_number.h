/* A number of JSON, kept in decimal so that 0.01 seconds are exactly 10,000,000 nanoseconds. */
#pragma once

#include "base/slice.h"

/* `digits` times ten to the `exponent`. Digits that do not fit 64 bits are rounded off. */
struct json_number {
    uint64_t digits;
    int16_t exponent;
    bool is_negative;
};

/* False unless `text` is nothing but a number. */
bool json_number_parse(struct slice text, struct json_number *number);

/* The number times ten to the `shift`, rounded to a whole one. False if that passes 100 bits, so that results
 * can be added and subtracted. */
bool json_number_scale(struct json_number number, int shift, __int128 *scaled);
