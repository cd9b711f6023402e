/* The marks that flame graph tools colour by. */
#pragma once

#include "base/slice.h"

/* Takes a final _[i], _[j] or _[k] off the name and returns it as a static string; else "". */
static inline const char *frame_take_mark(struct slice *name)
{
    if (slice_cut_suffix(name, "_[i]"))
        return "_[i]";
    if (slice_cut_suffix(name, "_[j]"))
        return "_[j]";
    return slice_cut_suffix(name, "_[k]") ? "_[k]" : "";
}
