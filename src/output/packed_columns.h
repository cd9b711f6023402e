/* Data that a page's script unpacks: named columns of bytes, gzipped and in base64. explorer/page/payload.js
 * reads them. Each is stored as its name and its bytes, both after their lengths as varints. */
#pragma once

#include "base/buffer.h"

/* Appends lines of text. */
void packed_columns_append(struct buffer *out, const char *const *names, const struct buffer *columns,
                           size_t count);
