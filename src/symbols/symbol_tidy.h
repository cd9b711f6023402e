/* The syntax of C++, Rust, Go and Java names, as far as folding needs it. Linear in the name's length. */
#pragma once

#include "base/buffer.h"

/* Removes a final +0xHEX. */
struct slice symbol_without_offset(struct slice symbol);

static inline bool symbol_has_offset(struct slice symbol)
{
    return symbol_without_offset(symbol).len < symbol.len;
}

/* Takes the first, outermost function off a JIT's inline chain, `caller->callee`; or takes all. */
struct slice symbol_take_caller(struct slice *chain);

/* Takes a function's name off `NAME (VALUES)...`, as a debugger prints a call; or takes all. */
struct slice symbol_take_called(struct slice *call);

void symbol_append_without_arguments(struct buffer *out, struct slice symbol);

/* A name as folded text shows it: with no arguments and no quotes. */
void symbol_append_tidied(struct buffer *out, struct slice symbol);
