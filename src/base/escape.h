/* Names come from the input, so they are made harmless for wherever they are shown. */
#pragma once

#include "base/buffer.h"

/* Writes control characters, and bytes that are not UTF-8, as \xHH. */
void escape_for_terminal(struct buffer *out, struct slice text);

/* Writes U+FFFD for each byte that is not UTF-8. */
void escape_to_utf8(struct buffer *out, struct slice text);

/* For an element or an attribute. What XML cannot hold becomes U+FFFD. */
void escape_for_xml(struct buffer *out, struct slice text);

/* In a terminal's columns. */
size_t text_width(struct slice text);

/* The start of the text that fits. */
struct slice text_head(struct slice text, size_t width);
/* Appends the text, with `...` in place of its middle if it is wider than `width`, which is at least 3. */
void text_shorten(struct buffer *out, struct slice text, size_t width);
