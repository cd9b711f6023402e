#pragma once

#include "base/buffer.h"

/* Appends a C++ or Rust name as perf would print it, or any other name as it is. What follows a mangled
 * name, such as `@plt` or `:FILE:LINE`, stays. */
void demangle_append(struct buffer *out, struct slice name, bool with_arguments);

/* Appends the name with the escapes undone that a C++ demangler leaves in Rust's, such as `$LT$` and `..`. */
void demangle_append_repaired(struct buffer *out, struct slice name);
