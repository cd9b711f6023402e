/* Maps each distinct name to a small id. It does the same for records, which are frames with details
 * (frame.h) and sets of labels (labels.h). Names and records share one range of ids, so that a tree's node
 * can hold either, and a frame that has nothing but a name costs no more than that name.
 *
 * All workers of a job share one table, so that their trees merge without translating ids; each has a
 * frame_cache in front and comes here only for something new. Any thread may call. Ids depend on scheduling
 * and must never decide an order. */
#pragma once

#include "base/slice.h"

/* The id of the empty name. */
#define NAME_NONE 0

struct name_table;

struct name_table *name_table_create(void);
void name_table_destroy(struct name_table *table);

/* Copies a new name. */
uint32_t name_table_intern(struct name_table *table, struct slice name);

/* Of a record, this is its name. The bytes are followed by a NUL and stay valid until the table is destroyed.
 */
struct slice name_table_get(const struct name_table *table, uint32_t id);

enum id_type {
    ID_NAME,
    ID_FRAME,
    ID_LABELS,
    ID_LABEL,
};

enum id_type name_table_type(const struct name_table *table, uint32_t id);

/* A record is a struct with no padding. That of a frame starts with the id of its name, and has at most 60
 * bytes. */
uint32_t name_table_intern_record(struct name_table *table, enum id_type type, const void *record,
                                  size_t size);
void name_table_get_record(const struct name_table *table, uint32_t id, void *record, size_t size);

/* All ids are below this. */
uint32_t name_table_count(const struct name_table *table);

/* About how many bytes its contents take. */
size_t name_table_memory(const struct name_table *table);

/* Tells it from every other table, even from an earlier one at the same address. Never 0. */
uint64_t name_table_serial(const struct name_table *table);
