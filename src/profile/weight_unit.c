#include "profile/weight_unit.h"

/* The unknown unit comes last. */
static int compare(struct weight_unit a, struct weight_unit b)
{
    if (!a.kind || !b.kind)
        return ORDER_OF(!a.kind, !b.kind);
    return a.kind != b.kind ? ORDER_OF(a.kind, b.kind) : slice_compare(a.name, b.name);
}

void unit_set_add(struct unit_set *set, struct weight_unit unit)
{
    int order = compare(unit, set->first);

    if (order < 0)
        *set = (struct unit_set){ unit, set->first };
    else if (order > 0 && compare(unit, set->second) < 0)
        set->second = unit;
}

void weight_unit_describe(struct buffer *out, struct weight_unit unit)
{
    buffer_printf(out, unit.kind == UNIT_NANOSECONDS ? "nanoseconds of %.*s time" : "%.*s",
                  SLICE_ARGS(unit.name));
}
