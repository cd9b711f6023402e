/* Decodes UTF-8 that may be invalid, and measures it in terminal columns, whatever the locale. */
#pragma once

#include "base/buffer.h"

#define NO_CHARACTER UINT32_MAX

/* Takes one character off `text`, which is not empty. An invalid byte is taken alone. */
uint32_t text_take_character(struct slice *text, struct slice *bytes);

size_t text_width(struct slice text);

/* The longest prefix that fits in `width` columns. */
struct slice text_head(struct slice text, size_t width);

/* Appends the text, with `...` in place of its middle if it is wider than `width`, which is at least 3. */
void text_shorten(struct buffer *out, struct slice text, size_t width);
