/* A frame: one level of a stack. It has a name, and those details that the job needs. A frame with no details
 * is simply the id of its name, so plain folding has one frame per name and pays for nothing else. */
#pragma once

#include "base/buffer.h"
#include "profile/name_table.h"

enum frame_kind {
    FRAME_PLAIN,
    FRAME_KERNEL,
    FRAME_JIT,
    FRAME_INLINED,
    FRAME_WAKER,
    FRAME_CODE_KIND_COUNT,
    FRAME_ROOT = FRAME_CODE_KIND_COUNT, /* no code, but a thread's name or state */
    FRAME_POSSIBLE_ROOT, /* the first of a stack, in input that does not say whether that is code */
};

/* The details that can be asked for. */
enum frame_field {
    FRAME_FIELD_FUNCTION = 1 << 0,
    FRAME_FIELD_MODULE = 1 << 1,
    FRAME_FIELD_SOURCE = 1 << 2,       /* from debug information, if the input has none */
    FRAME_FIELD_SHOWN_SOURCE = 1 << 3, /* only where it is part of the name */
    FRAME_FIELD_ADDRESS = 1 << 4,
    FRAME_FIELD_CODE_KIND = 1 << 5,
    FRAME_FIELD_ROOT = 1 << 6,
    FRAME_FIELD_POSSIBLE_ROOT = 1 << 7,
    FRAME_FIELD_INLINING = 1 << 8, /* FRAME_IS_INLINED */
    FRAME_FIELDS_ALL = (1 << 9) - 1,
};

/* Where a frame's code lies, which is all that symbolising goes by. */
struct code_address {
    uint64_t address; /* an offset in the module's file, or a run-time address */
    uint64_t offset;  /* from the start of `symbol` */
    uint32_t symbol;  /* the function that holds the code, so never an inlined one; NAME_NONE if unknown */
    /* The input may list several frames for one address: a function, and the calls inlined into it. */
    uint16_t depth, frame_count;
};

enum frame_flag {
    FRAME_SHOWS_SOURCE = 1 << 0, /* its name has `:` and its source, before any marks */
    FRAME_HAS_OFFSET = 1 << 1,
    FRAME_IS_RETURN_ADDRESS = 1 << 2,
    FRAME_HAS_FINAL_SOURCE = 1 << 3, /* the input gives its line, or says that there is none */
    FRAME_CONTINUES_FUNCTION =
        1 << 4,                   /* it and its caller are parts of one symbol: a JIT's `caller->callee` */
    FRAME_IS_INLINED = 1 << 6,    /* the input lists it at the address of its caller */
    FRAME_HAS_NO_BINARY = 1 << 7, /* the reader knows that no file has debug information for it */
};

/* Texts are ids of the name table, and zero is what is not known. */
struct frame {
    uint32_t name;     /* as folded text shows it */
    uint32_t function; /* as the input has it: not tidied, and with no line or mark */
    uint32_t module;   /* its path */
    uint32_t file, line;
    uint32_t source; /* the two as text. That of the input may have more, as in `a.c:7 (discriminator 2)` */
    struct code_address code; /* known if its `frame_count` is not 0 */
    uint16_t kind;            /* enum frame_kind; FRAME_PLAIN if a mark in the name tells it */
    uint16_t flags;
    uint32_t binary; /* until symbolising: the path of the file in which the reader found the symbol */
};

/* Empties all but these fields. False if only the name is left. */
bool frame_keep(const struct name_table *names, struct frame *frame, unsigned fields);

/* The id of a frame, with only these fields. */
uint32_t frame_intern(struct name_table *names, struct frame frame, unsigned fields);
struct frame frame_get(const struct name_table *names, uint32_t id);

/* Sets `source`, and from it `file` and `line`. */
void frame_set_source(struct name_table *names, struct frame *frame, struct slice source);

/* Makes its source, if it has one, part of its name. */
void frame_show_source(struct name_table *names, struct frame *frame);

/* Takes a final _[i], _[j] or _[k] off the name and returns it as a static string; else "". */
static inline const char *frame_take_mark(struct slice *name)
{
    if (slice_cut_suffix(name, "_[i]"))
        return "_[i]";
    if (slice_cut_suffix(name, "_[j]"))
        return "_[j]";
    return slice_cut_suffix(name, "_[k]") ? "_[k]" : "";
}

/* Replaces what would end a frame in folded text: a `;` by `:`, and a line end by a space. */
void frame_name_clean(struct buffer *name);

/* Puts `:SOURCE` into a name, before its marks. */
void frame_name_add_source(struct buffer *name, struct slice source);
/* Undoes that. False if the name does not have it there. */
bool frame_name_remove_source(struct buffer *name, struct slice source);

/* The name without its `:FILE:LINE`, which patterns are tried on too. It may lie in `scratch`. */
struct slice frame_name_without_source(const struct name_table *names, const struct frame *frame,
                                       struct buffer *scratch);

/* The kind of a frame's code, and its name without the mark that may tell it. */
enum frame_kind frame_code_kind(const struct name_table *names, uint32_t id, struct slice *name);
