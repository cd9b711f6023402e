#include "formats/jfr/metadata.h"

/* The metadata is a table of strings and a tree of elements, like XML, that refers to them. */
struct element {
    struct slice tag;
    struct slice name, id, type_id, dimension, value;
    bool is_constant;
};

void jfr_metadata_deinit(struct jfr_metadata *metadata)
{
    vector_deinit(&metadata->types);
    vector_deinit(&metadata->fields);
    id_map_deinit(&metadata->indexes);
    buffer_deinit(&metadata->text);
    buffer_deinit(&metadata->encoded);
    vector_deinit(&metadata->string_ends);
}

static struct slice take_string(const struct jfr_metadata *metadata, struct bytes *bytes)
{
    uint64_t index = jfr_number(bytes);

    bytes->is_short |= index >= metadata->string_ends.len;
    if (bytes->is_short)
        return SLICE("");
    return slice_skip(slice_head(buffer_slice(&metadata->text), metadata->string_ends.items[index]),
                      index ? metadata->string_ends.items[index - 1] : 0);
}

static struct element take_element(const struct jfr_metadata *metadata, struct bytes *bytes)
{
    struct element element = { take_string(metadata, bytes) };

    for (size_t count = jfr_count(bytes); count && !bytes->is_short; count--) {
        struct slice key = take_string(metadata, bytes), value = take_string(metadata, bytes);

        if (slice_is(key, "name"))
            element.name = value;
        else if (slice_is(key, "id"))
            element.id = value;
        else if (slice_is(key, "class"))
            element.type_id = value;
        else if (slice_is(key, "dimension"))
            element.dimension = value;
        else if (slice_is(key, "value"))
            element.value = value;
        else if (slice_is(key, "constantPool"))
            element.is_constant = !slice_is(value, "false");
    }
    return element;
}

static enum jfr_encoding encoding_of(struct slice name)
{
    if (slice_is(name, "long") || slice_is(name, "int") || slice_is(name, "short") || slice_is(name, "char"))
        return JFR_NUMBER;
    if (slice_is(name, "boolean") || slice_is(name, "byte"))
        return JFR_BYTE;
    if (slice_is(name, "float"))
        return JFR_FLOAT;
    if (slice_is(name, "double"))
        return JFR_DOUBLE;
    return slice_is(name, "java.lang.String") ? JFR_STRING : JFR_FIELDS;
}

static bool add_type(struct jfr_metadata *metadata, const struct element *element)
{
    uint64_t id;

    if (!slice_to_number(element->id, &id))
        return false;
    vector_push(&metadata->types, (struct jfr_type){ element->name, encoding_of(element->name) });
    id_map_intern(&metadata->indexes, id, (uint32_t)metadata->types.len);
    return true;
}

static bool add_field(struct jfr_metadata *metadata, const struct element *element)
{
    struct jfr_field field = { element->name, .is_array = slice_is(element->dimension, "1"),
                               .is_constant = element->is_constant };
    bool is_valid = slice_to_number(element->type_id, &field.type_id) &&
                    (field.is_array || !element->dimension.len || slice_is(element->dimension, "0"));

    vector_push(&metadata->fields, field);
    vector_last(&metadata->types)->field_count++;
    return is_valid;
}

static void annotate(struct jfr_field *field, struct slice value)
{
    static const char *const units[] = { "SECONDS", "MILLISECONDS", "MICROSECONDS", "NANOSECONDS" };
    uint64_t per_second = 1;

    for (size_t i = 0; i < ARRAY_LEN(units); i++, per_second *= 1000) {
        if (slice_is(value, units[i]))
            field->units_per_second = per_second;
    }
}

enum parent {
    IN_OTHER,
    IN_TYPE,
    IN_FIELD
};

static void read_element(struct jfr_metadata *metadata, struct bytes *bytes, enum parent parent, int depth)
{
    struct element element = take_element(metadata, bytes);
    enum parent own = IN_OTHER;

    if (depth > JFR_NESTING_LIMIT) {
        metadata->is_too_deep = bytes->is_short = true;
    } else if (depth == 3 && slice_is(element.tag, "class")) {
        own = IN_TYPE;
        bytes->is_short |= !add_type(metadata, &element);
    } else if (parent == IN_TYPE && slice_is(element.tag, "field")) {
        own = IN_FIELD;
        bytes->is_short |= !add_field(metadata, &element);
    } else if (parent == IN_FIELD) {
        annotate(vector_last(&metadata->fields), element.value);
    }
    for (size_t count = jfr_count(bytes); count && !bytes->is_short; count--)
        read_element(metadata, bytes, own, depth + 1);
}

/* Sets the pointers, now that the vectors no longer move. */
static bool link_types(struct jfr_metadata *metadata)
{
    size_t first = 0;

    vector_for_each (field, &metadata->fields) {
        field->type = jfr_type_with_id(metadata, field->type_id);
        if (!field->type)
            return false;
    }
    vector_for_each (type, &metadata->types) {
        type->fields = type->field_count ? metadata->fields.items + first : NULL;
        first += type->field_count;
        while (type->leading_numbers < type->field_count &&
               jfr_field_is_number(&type->fields[type->leading_numbers]))
            type->leading_numbers++;
    }
    return true;
}

static bool read_types(struct jfr_metadata *metadata, struct bytes body)
{
    metadata->types.len = metadata->fields.len = metadata->text.len = metadata->string_ends.len = 0;
    id_map_clear(&metadata->indexes);
    for (size_t count = jfr_count(&body); count && !body.is_short; count--) {
        jfr_string(&body, &metadata->text);
        vector_push(&metadata->string_ends, (uint32_t)metadata->text.len);
    }
    read_element(metadata, &body, IN_OTHER, 1);
    return !body.is_short && metadata->types.len && link_types(metadata);
}

bool jfr_metadata_read(struct jfr_metadata *metadata, struct bytes body)
{
    metadata->is_too_deep = false;
    /* Its time, duration and id. */
    jfr_skip_numbers(&body, 3);
    if (body.is_short || !body.rest.len)
        return false;
    if (slice_equal(body.rest, buffer_slice(&metadata->encoded)))
        return true;
    metadata->encoded.len = 0;
    if (!read_types(metadata, body))
        return false;
    buffer_append(&metadata->encoded, body.rest);
    return true;
}

const struct jfr_type *jfr_type_with_id(const struct jfr_metadata *metadata, uint64_t id)
{
    uint32_t index = id_map_get(&metadata->indexes, id);

    return index ? &metadata->types.items[index - 1] : NULL;
}

size_t jfr_field_named(const struct jfr_type *type, struct slice name)
{
    for (size_t i = 0; i < type->field_count; i++) {
        if (slice_equal(type->fields[i].name, name))
            return i;
    }
    return JFR_NO_FIELD;
}

static void skip_field(struct jfr_metadata *metadata, const struct jfr_field *field, struct bytes *bytes,
                       int depth);

/* Every value takes a byte or more, so the work is at most the bytes times the limit on nesting. */
static void skip_value(struct jfr_metadata *metadata, const struct jfr_type *type, struct bytes *bytes,
                       int depth)
{
    switch (type->encoding) {
    case JFR_NUMBER:
        jfr_number(bytes);
        break;
    case JFR_STRING:
        jfr_string(bytes, NULL);
        break;
    case JFR_BYTE:
    case JFR_FLOAT:
    case JFR_DOUBLE:
        bytes_take(bytes, 1, type->encoding == JFR_BYTE ? 1 : type->encoding == JFR_FLOAT ? 4 : 8);
        break;
    case JFR_FIELDS:
        metadata->is_too_deep |= depth > JFR_NESTING_LIMIT;
        bytes->is_short |= depth > JFR_NESTING_LIMIT || !type->field_count;
        jfr_skip_numbers(bytes, type->leading_numbers);
        for (size_t i = type->leading_numbers; i < type->field_count && !bytes->is_short; i++)
            skip_field(metadata, &type->fields[i], bytes, depth);
    }
}

static void skip_field(struct jfr_metadata *metadata, const struct jfr_field *field, struct bytes *bytes,
                       int depth)
{
    const struct jfr_type *type = field->type;
    size_t count = field->is_array ? jfr_count(bytes) : 1;

    if (field->is_constant)
        jfr_skip_numbers(bytes, count);
    else if (type->encoding == JFR_FIELDS && type->field_count && type->leading_numbers == type->field_count)
        jfr_skip_numbers(bytes, count * type->field_count);
    else
        for (; count && !bytes->is_short; count--)
            skip_value(metadata, type, bytes, depth + 1);
}

void jfr_skip_value(struct jfr_metadata *metadata, const struct jfr_type *type, struct bytes *bytes)
{
    skip_value(metadata, type, bytes, 1);
}

void jfr_skip_fields(struct jfr_metadata *metadata, const struct jfr_type *type, size_t count,
                     struct bytes *bytes)
{
    size_t numbers = MIN_OF(count, type->leading_numbers);

    jfr_skip_numbers(bytes, numbers);
    for (size_t i = numbers; i < count && !bytes->is_short; i++)
        skip_field(metadata, &type->fields[i], bytes, 1);
}

void jfr_read_mixed_fields(struct jfr_metadata *metadata, const struct jfr_type *type, size_t count,
                           struct bytes *bytes, uint64_t *numbers)
{
    for (size_t i = 0; i < count; i++) {
        numbers[i] = 0;
        if (jfr_field_is_number(&type->fields[i]))
            numbers[i] = jfr_number(bytes);
        else
            skip_field(metadata, &type->fields[i], bytes, 1);
    }
}
