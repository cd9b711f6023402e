/* Numbers with a fraction, read without the rounding of floating point. */
#pragma once

#include "base/slice.h"

#define NANOSECONDS_PER_SECOND 1000000000

struct decimal {
    uint64_t whole;
    uint32_t billionths; /* further digits are dropped */
};

/* False unless `text` is nothing but `1`, `1.5`, `1.` or `.5`, and its whole part fits. */
static inline bool decimal_parse(struct slice text, struct decimal *number)
{
    struct slice whole = slice_take_while(&text, is_digit);
    struct slice fraction = slice_cut_prefix(&text, ".") ? slice_take_while(&text, is_digit) : SLICE("");

    *number = (struct decimal){ 0 };
    for (size_t i = 0; fraction.len && i < 9; i++)
        number->billionths =
            number->billionths * 10 + (uint32_t)(i < fraction.len ? fraction.data[i] - '0' : 0);
    return !text.len && (whole.len ? slice_to_number(whole, &number->whole) : fraction.len > 0);
}

static inline bool decimal_parse_real(struct slice text, double *real)
{
    struct decimal number;
    bool is_valid = decimal_parse(text, &number);

    *real = (double)number.whole + number.billionths / 1e9;
    return is_valid;
}

/* False also if the result would not fit 63 bits, so that two times can be added or subtracted. */
static inline bool decimal_parse_seconds(struct slice text, uint64_t *nanoseconds)
{
    struct decimal seconds;

    if (!decimal_parse(text, &seconds) || seconds.whole >= INT64_MAX / NANOSECONDS_PER_SECOND)
        return false;
    *nanoseconds = seconds.whole * NANOSECONDS_PER_SECOND + seconds.billionths;
    return true;
}
