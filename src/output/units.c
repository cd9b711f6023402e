#include "output/units.h"

#include <math.h>

#include "base/decimal.h"

void units_append_duration(struct buffer *out, uint64_t nanoseconds)
{
    static const char *const units[] = { "ns", "us", "ms", "s" };
    double value = (double)nanoseconds;
    size_t unit = 0;

    for (; value >= 999.95 && unit + 1 < ARRAY_LEN(units); unit++)
        value /= 1000;
    buffer_printf(out, "%.*f %s", !unit ? 0 : value < 9.995 ? 2 : 1, value, units[unit]);
}

void units_append_weight(struct buffer *out, uint64_t weight, struct weight_unit unit, text_escaper *escape)
{
    if (unit.kind == UNIT_NANOSECONDS) {
        units_append_duration(out, weight);
        return;
    }

    uint64_t group = 1;
    while (weight / group >= 1000)
        group *= 1000;
    buffer_append_number(out, weight / group);
    while (group /= 1000)
        buffer_printf(out, ",%03u", (unsigned)(weight / group % 1000));
    buffer_append_byte(out, ' ');
    escape(out, unit.name);
}

void units_append_change(struct buffer *out, uint64_t before, uint64_t after, struct weight_unit unit,
                         text_escaper *escape)
{
    units_append_weight(out, before, unit, escape);
    buffer_append_string(out, " before, ");
    units_append_weight(out, after, unit, escape);
    buffer_append_string(out, " after");
    if (before)
        buffer_printf(out, " (%+.1f%%)", percent_of(after, before) - 100);
}

void units_append_share_change(struct buffer *out, double change)
{
    buffer_printf(out, fabs(change) < 0.005 ? "0.00%%" : "%+.2f%%", change);
}

void units_append_seconds(struct buffer *out, uint64_t nanoseconds, int decimals, char separator)
{
    buffer_append_number(out, nanoseconds / NANOSECONDS_PER_SECOND);

    /* A leading 1 keeps the zeros, and gives its place to the separator. */
    size_t start = out->len;
    buffer_append_number(out, NANOSECONDS_PER_SECOND + nanoseconds % NANOSECONDS_PER_SECOND);
    out->data[start] = separator;
    out->len = start + 1 + (size_t)decimals;
}
