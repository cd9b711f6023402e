/* Names come from the input, so they are made harmless for wherever they are shown. */
#pragma once

#include "base/buffer.h"

/* Writes control characters, and bytes that are not UTF-8, as \xHH. */
void escape_for_terminal(struct buffer *out, struct slice text);
/* The same, but line ends and tabs stay. */
void escape_lines_for_terminal(struct buffer *out, struct slice text);

/* Writes U+FFFD for each byte that is not UTF-8. */
void escape_to_utf8(struct buffer *out, struct slice text);

/* For an element or an attribute. What XML cannot hold becomes U+FFFD. */
void escape_for_xml(struct buffer *out, struct slice text);
