/* Packs the stacks that a picture leaves out, so that its search still counts them. script/hidden.js tells
 * the form. */
#pragma once

#include "analysis/flame/flame.h"
#include "base/buffer.h"

/* Appends nothing if the graph has no index, or if the text would be longer than `most`. */
void flame_hidden_pack(struct buffer *out, const struct flame *flame, size_t most);
