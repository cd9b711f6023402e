/* The types of a chunk. Its metadata lists the fields of each, in the order in which they are written, so no
 * layout is taken for granted. */
#pragma once

#include "base/id_map.h"
#include "base/vector.h"
#include "formats/jfr/encoding.h"

/* Of elements in the metadata, and of values within values. */
#define JFR_NESTING_LIMIT 32
#define JFR_NESTING_LIMIT_MESSAGE "record nests deeper than the limit of 32 levels"

#define JFR_NO_FIELD SIZE_MAX

enum jfr_encoding {
    JFR_FIELDS, /* those of its type, one after another */
    JFR_NUMBER,
    JFR_STRING,
    JFR_BYTE,
    JFR_FLOAT,
    JFR_DOUBLE,
};

struct jfr_field {
    struct slice name;
    uint64_t type_id;
    const struct jfr_type *type;
    bool is_array;             /* a count, and so many values */
    bool is_constant;          /* a value is only its key in the type's pool */
    uint64_t units_per_second; /* of a time span; 0 if it is in ticks */
};

struct jfr_type {
    struct slice name;
    enum jfr_encoding encoding;
    const struct jfr_field *fields;
    size_t field_count;
    size_t leading_numbers; /* how many of the first fields are each one number */
};

struct jfr_metadata {
    VECTOR(struct jfr_type) types;
    VECTOR(struct jfr_field) fields;
    struct id_map indexes; /* a type's id to its index plus 1 */
    struct buffer text;
    VECTOR(uint32_t) string_ends; /* in `text` */
    struct buffer encoded;        /* what they were read from */
    bool is_too_deep;             /* why a read has failed, if not for corrupt bytes */
};

void jfr_metadata_deinit(struct jfr_metadata *metadata);

/* Replaces the types by those in the body of a record of metadata. Most chunks have those of the one before,
 * which are then kept. */
bool jfr_metadata_read(struct jfr_metadata *metadata, struct bytes body);

/* NULL if there is no such type. */
const struct jfr_type *jfr_type_with_id(const struct jfr_metadata *metadata, uint64_t id);

/* Its index, or JFR_NO_FIELD. */
size_t jfr_field_named(const struct jfr_type *type, struct slice name);

static inline bool jfr_field_is_number(const struct jfr_field *field)
{
    return !field->is_array && (field->is_constant || field->type->encoding == JFR_NUMBER);
}

void jfr_skip_value(struct jfr_metadata *metadata, const struct jfr_type *type, struct bytes *bytes);
/* Skips only its first `count` fields. */
void jfr_skip_fields(struct jfr_metadata *metadata, const struct jfr_type *type, size_t count,
                     struct bytes *bytes);

void jfr_read_mixed_fields(struct jfr_metadata *metadata, const struct jfr_type *type, size_t count,
                           struct bytes *bytes, uint64_t *numbers);

/* Reads the first `count` fields of a value. `numbers` gets their numbers and keys, and 0 for other fields.
 */
static ALWAYS_INLINE void jfr_read_fields(struct jfr_metadata *metadata, const struct jfr_type *type,
                                          size_t count, struct bytes *bytes, uint64_t *numbers)
{
    if (UNLIKELY(count > type->leading_numbers)) {
        struct bytes copy = *bytes;

        jfr_read_mixed_fields(metadata, type, count, &copy, numbers);
        *bytes = copy;
        return;
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = jfr_number(bytes);
}
