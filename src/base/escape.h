/* Names come from the input, so they are made harmless for wherever they are shown. */
#pragma once

#include "base/buffer.h"

/* Writes control characters, and bytes that are not UTF-8, as \xHH. */
void escape_for_terminal(struct buffer *out, struct slice text);
