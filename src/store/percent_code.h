/* Writes %XX for a leading dot and for each byte outside A-Za-z0-9._- so that any name is one file name. */
#pragma once

#include "base/buffer.h"

void percent_encode(struct buffer *out, struct slice name);
void percent_decode(struct buffer *out, struct slice name);

/* False for an empty name too. */
bool percent_is_encoded(struct slice name);
