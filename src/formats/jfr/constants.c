#include "formats/jfr/constants.h"

/* A record of constants, and where its pools lie in the loaded bytes. */
struct loaded_record {
    uint64_t place;
    size_t start, end;
};

typedef VECTOR(struct loaded_record) record_vector;

void jfr_constants_deinit(struct jfr_constants *constants)
{
    jfr_metadata_deinit(&constants->metadata);
    buffer_deinit(&constants->bytes);
    vector_for_each (pool, &constants->pools)
        jfr_pool_deinit(pool);
    vector_deinit(&constants->pools);
}

bool jfr_constants_fail(const struct jfr_constants *constants, struct jfr_window *window, uint64_t place,
                        const char *what)
{
    return constants->metadata.is_too_deep ? jfr_window_refuse(window, place, JFR_NESTING_LIMIT_MESSAGE)
                                           : jfr_window_lose(window, place, what);
}

static bool load_metadata(struct jfr_constants *constants, struct jfr_window *window, uint64_t place)
{
    struct jfr_record record;

    if (!jfr_window_record(window, place, &record) || record.type != JFR_RECORD_METADATA)
        return jfr_window_lose(window, place, "metadata");
    if (!jfr_metadata_read(&constants->metadata, jfr_window_body(window, place, &record, 0)))
        return jfr_constants_fail(constants, window, place, "metadata");
    vector_for_each (pool, &constants->pools)
        jfr_pool_clear(pool);
    while (constants->pools.len < constants->metadata.types.len)
        vector_push(&constants->pools, (struct jfr_pool){ 0 });
    return true;
}

/* Each record says how far back the one before it lies. */
static bool load_records(struct jfr_constants *constants, struct jfr_window *window, uint64_t place,
                         record_vector *loaded)
{
    struct buffer *all = &constants->bytes;

    all->len = 0;
    for (uint64_t end = window->chunk->len;;) {
        struct jfr_record record;
        size_t start = all->len;

        if (!jfr_window_record(window, place, &record) || record.type != JFR_RECORD_CONSTANTS ||
            record.size > end - place)
            return jfr_window_lose(window, place, "constants");
        if (record.size > JFR_HELD_LIMIT - start)
            return jfr_window_refuse(window, place, "chunk's constants pass the limit of 2 GiB");
        if (!jfr_window_copy(window, place, record.size, all))
            return false;

        struct bytes body = { slice_skip(buffer_slice(all), start + record.head_len) };
        /* Its time and duration, that distance, and why it was written. */
        jfr_skip_numbers(&body, 2);
        uint64_t distance = -jfr_number(&body);
        bytes_take(&body, 1, 1);
        if (body.is_short || distance > place - JFR_HEADER_LEN)
            return jfr_window_lose(window, place, "constants");
        vector_push(loaded, (struct loaded_record){ place, all->len - body.rest.len, all->len });
        if (!distance)
            return true;
        end = place;
        place -= distance;
    }
}

static bool index_pools(struct jfr_constants *constants, const struct loaded_record *record)
{
    struct bytes bytes = { slice_skip(slice_head(buffer_slice(&constants->bytes), record->end),
                                      record->start) };

    for (size_t pools = jfr_count(&bytes); pools && !bytes.is_short; pools--) {
        const struct jfr_type *type = jfr_type_with_id(&constants->metadata, jfr_number(&bytes));
        size_t count = jfr_count(&bytes);

        if (!type && count)
            return false;
        for (; count && !bytes.is_short; count--) {
            uint64_t key = jfr_number(&bytes);

            jfr_pool_add(jfr_pool_of(constants, type), key, (uint32_t)(record->end - bytes.rest.len));
            jfr_skip_value(&constants->metadata, type, &bytes);
        }
    }
    return !bytes.is_short && !bytes.rest.len;
}

/* From JDK 14 on, the JVM flushes metadata and constants every second. Sets the places of the last whole
 * ones, or leaves them 0. */
static void find_last_flush(struct jfr_window *window, uint64_t *metadata, uint64_t *constants)
{
    struct jfr_record record;

    *metadata = *constants = 0;
    for (uint64_t place = JFR_HEADER_LEN; jfr_window_record(window, place, &record); place += record.size) {
        if (record.type == JFR_RECORD_METADATA)
            *metadata = place;
        if (record.type == JFR_RECORD_CONSTANTS)
            *constants = place;
    }
}

bool jfr_constants_load(struct jfr_constants *constants, struct jfr_window *window)
{
    uint64_t metadata = window->chunk->metadata_place, last = window->chunk->constants_place;
    record_vector loaded = { 0 };

    if (window->chunk->is_cut)
        find_last_flush(window, &metadata, &last);

    bool is_loaded = metadata && last && load_metadata(constants, window, metadata) &&
                     load_records(constants, window, last, &loaded);
    for (size_t i = loaded.len; is_loaded && i-- > 0;) {
        if (!index_pools(constants, &loaded.items[i]))
            is_loaded = jfr_constants_fail(constants, window, loaded.items[i].place, "constants");
    }
    vector_deinit(&loaded);
    return is_loaded;
}

struct jfr_value jfr_constant(struct jfr_constants *constants, const struct jfr_type *type, uint64_t key)
{
    struct jfr_pool *pool = type ? jfr_pool_of(constants, type) : NULL;
    uint32_t index = pool ? jfr_pool_find(pool, key) : JFR_NO_ENTRY;

    if (index == JFR_NO_ENTRY) {
        constants->has_missed |= key != 0;
        return (struct jfr_value){ 0 };
    }
    return (struct jfr_value){
        type, { slice_skip(buffer_slice(&constants->bytes), pool->entries.items[index].offset) }
    };
}

static struct jfr_value member_at(struct jfr_constants *constants, struct jfr_value value, size_t index)
{
    if (index == JFR_NO_FIELD || value.type->encoding != JFR_FIELDS || value.type->fields[index].is_array)
        return (struct jfr_value){ 0 };

    const struct jfr_field *field = &value.type->fields[index];
    if (index <= value.type->leading_numbers)
        jfr_skip_numbers(&value.bytes, index);
    else
        jfr_skip_fields(&constants->metadata, value.type, index, &value.bytes);
    return field->is_constant ? jfr_constant(constants, field->type, jfr_number(&value.bytes))
                              : (struct jfr_value){ field->type, value.bytes };
}

struct jfr_value jfr_member(struct jfr_constants *constants, struct jfr_value value, struct slice name)
{
    return member_at(constants, value, value.type ? jfr_field_named(value.type, name) : JFR_NO_FIELD);
}

uint64_t jfr_value_number(struct jfr_value value)
{
    if (value.type && value.type->encoding == JFR_BYTE)
        return bytes_number(&value.bytes, 1);
    return value.type && value.type->encoding == JFR_NUMBER ? jfr_number(&value.bytes) : 0;
}

bool jfr_value_text(struct jfr_constants *constants, struct jfr_value value, struct buffer *out)
{
    if (value.type && value.type->field_count == 1)
        value = member_at(constants, value, 0);
    if (!value.type || value.type->encoding != JFR_STRING)
        return false;
    if (slice_first(value.bytes.rest) == JFR_STRING_CONSTANT) {
        bytes_take(&value.bytes, 1, 1);
        value = jfr_constant(constants, value.type, jfr_number(&value.bytes));
    }
    if (!value.type || slice_first(value.bytes.rest) == JFR_STRING_NULL)
        return false;
    jfr_string(&value.bytes, out);
    return true;
}
