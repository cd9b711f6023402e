/* What kind of code a frame is, which flame graphs colour by. */
#pragma once

#include "base/slice.h"

enum frame_kind {
    FRAME_PLAIN,
    FRAME_KERNEL,
    FRAME_JIT,
    FRAME_INLINED,
    FRAME_WAKER,
    FRAME_KIND_COUNT,
};

/* A mark that nobody asked for follows a line end, where no filter sees it: see detailed_name.h. */
#define UNSEEN_KERNEL_MARK "\n\nk"
#define UNSEEN_JIT_MARK "\n\nj"

/* Takes a final _[i], _[j] or _[k] off the name and returns it as a static string; else "". */
static inline const char *frame_take_mark(struct slice *name)
{
    if (slice_cut_suffix(name, "_[i]"))
        return "_[i]";
    if (slice_cut_suffix(name, "_[j]"))
        return "_[j]";
    return slice_cut_suffix(name, "_[k]") ? "_[k]" : "";
}

/* Takes any marks off the name, seen or unseen. */
static inline enum frame_kind frame_take_kind(struct slice *name)
{
    struct slice details = *name;

    *name = slice_take_until(&details, '\n');
    if (slice_cut_suffix(name, "_[w]"))
        return FRAME_WAKER;

    const char *mark = frame_take_mark(name);
    switch (*mark ? mark[2] : slice_last(details)) {
    case 'k':
        return FRAME_KERNEL;
    case 'j':
        return FRAME_JIT;
    case 'i':
        return FRAME_INLINED;
    default:
        return FRAME_PLAIN;
    }
}
