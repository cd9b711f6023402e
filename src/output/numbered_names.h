/* Numbers the names that an export uses, in the order of their first use. A name's id would depend on the
 * threads' timing. */
#pragma once

#include "base/vector.h"
#include "profile/name_table.h"

struct numbered_names {
    uint32_t *numbers; /* by id, plus 1 */
    id_vector ids;     /* by number */
};

static inline void numbered_names_init(struct numbered_names *used, const struct name_table *names)
{
    *used = (struct numbered_names){ memory_zeroed(name_table_count(names), sizeof(uint32_t)) };
}

static inline void numbered_names_deinit(struct numbered_names *used)
{
    free(used->numbers);
    vector_deinit(&used->ids);
}

/* From 0. */
static inline uint32_t numbered_names_use(struct numbered_names *used, uint32_t id)
{
    if (!used->numbers[id]) {
        vector_push(&used->ids, id);
        used->numbers[id] = (uint32_t)used->ids.len;
    }
    return used->numbers[id] - 1;
}
