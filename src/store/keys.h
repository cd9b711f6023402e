/* The keys of a folder's files: those of the layout, and `path`. A key is known by a number. */
#pragma once

#include "store/entry.h"
#include "store/layout.h"

/* False if there is no key of that name. */
bool keys_find(const struct layout *layout, struct slice name, size_t *key);

/* The value as it is in the file's path. */
struct slice keys_value(const struct entry *file, size_t key);

/* Lists the keys, for a message. */
void keys_describe(struct buffer *out, const struct layout *layout);
