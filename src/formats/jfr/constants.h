/* The constants of a chunk: its stacks, methods, classes, threads and strings, in a pool per type. Loading
 * only notes where each lies, and a constant is decoded if a sample needs it. */
#pragma once

#include "formats/jfr/metadata.h"
#include "formats/jfr/pool.h"
#include "formats/jfr/window.h"

struct jfr_constants {
    struct jfr_metadata metadata;
    struct buffer bytes;           /* the records of constants */
    VECTOR(struct jfr_pool) pools; /* by the index of a type */
    bool has_missed;               /* set by a lookup of a key that should be there */
};

/* A value among the constants, valid until the next chunk is loaded. Its type is NULL if it is absent. */
struct jfr_value {
    const struct jfr_type *type;
    struct bytes bytes;
};

void jfr_constants_deinit(struct jfr_constants *constants);

/* Loads the metadata and the constants of the window's chunk. Of a chunk that is cut, it takes those that
 * are whole. If it fails, the window's outcome says why. */
bool jfr_constants_load(struct jfr_constants *constants, struct jfr_window *window);

/* Reports that `what` could not be decoded: it is corrupt, or nests too deep. Returns false. */
bool jfr_constants_fail(const struct jfr_constants *constants, struct jfr_window *window, uint64_t place,
                        const char *what);

static inline struct jfr_pool *jfr_pool_of(const struct jfr_constants *constants, const struct jfr_type *type)
{
    return &constants->pools.items[type - constants->metadata.types.items];
}

/* The key 0 stands for null, unless the pool has it. */
struct jfr_value jfr_constant(struct jfr_constants *constants, const struct jfr_type *type, uint64_t key);

/* A field of a value, other than an array. */
struct jfr_value jfr_member(struct jfr_constants *constants, struct jfr_value value, struct slice name);

/* 0 if it is no number or boolean. */
uint64_t jfr_value_number(struct jfr_value value);

/* Appends a string, or the string that is a value's only field. False if there is none, or it is null. */
bool jfr_value_text(struct jfr_constants *constants, struct jfr_value value, struct buffer *out);
