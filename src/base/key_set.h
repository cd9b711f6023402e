/* Numbers distinct strings of bytes from 0, in the order in which they come. Beside its bytes a key takes
 * about 12 more, a third of what the name table needs. A zeroed struct is empty. Takes no locks. */
#pragma once

#include "base/vector.h"

struct key_set {
    VECTOR(char) bytes;
    id_vector ends;  /* by number */
    uint32_t *slots; /* numbers plus 1 */
    size_t slot_count;
};

void key_set_deinit(struct key_set *set);

/* Copies a new key. */
uint32_t key_set_intern(struct key_set *set, struct slice key);

/* Releases what only key_set_intern() needs, which builds it again. */
void key_set_trim(struct key_set *set);

/* Valid until the next key_set_intern(). No NUL follows it. */
static inline struct slice key_set_get(const struct key_set *set, uint32_t number)
{
    uint32_t start = number ? set->ends.items[number - 1] : 0;

    return (struct slice){ set->bytes.items + start, set->ends.items[number] - start };
}
