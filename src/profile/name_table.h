/* Maps each distinct name to a small id. All workers of a job share one table, so that their trees merge
 * without translating names; each has a frame_cache in front and comes here only for a new name.
 * Any thread may call. Ids depend on scheduling and must never decide an order. */
#pragma once

#include "base/slice.h"

/* The id of the empty name. */
#define NAME_NONE 0

struct name_table;

struct name_table *name_table_create(void);
void name_table_destroy(struct name_table *table);

/* Copies a new name. */
uint32_t name_table_intern(struct name_table *table, struct slice name);

/* The bytes are followed by a NUL and stay valid until the table is destroyed. */
struct slice name_table_get(const struct name_table *table, uint32_t id);

/* All ids are below this. */
uint32_t name_table_count(const struct name_table *table);
