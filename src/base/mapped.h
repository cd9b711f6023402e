/* Arrays of hundreds of megabytes. They grow without being copied, count as memory only where they are
 * used, and go back to the system at once; malloc promises none of that. */
#pragma once

#include <stddef.h>

/* New bytes are zero. `block` may be NULL if `old_size` is 0, and a `size` of 0 frees it. */
void *mapped_resize(void *block, size_t old_size, size_t size);
