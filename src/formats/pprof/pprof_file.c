#include "formats/pprof/pprof_file.h"

#include <limits.h>
#include <stdatomic.h>

#include "base/decimal.h"
#include "base/mapped.h"
#include "base/protobuf.h"
#include "base/threshold.h"
#include "formats/pprof/pprof_fields.h"
#include "input/input.h"

/* That of protocol buffers themselves. */
#define FILE_LIMIT (2048 * MIB)
#define SAMPLE_TYPE_LIMIT 256
#define FIRST_READ THRESHOLD(64 * KIB, 64)
/* So many fields must be right for bytes to be taken for a profile. */
#define FIELDS_CHECKED 8

static bool is_message(uint64_t number)
{
    return number < PROFILE_STRING || number == PROFILE_PERIOD_TYPE;
}

static bool has_right_type(const struct protobuf_field *field)
{
    if (field->number >= PROFILE_END || field->number == PROFILE_COMMENT)
        return true;
    return field->type ==
           (is_message(field->number) || field->number == PROFILE_STRING ? WIRE_BYTES : WIRE_VARINT);
}

/* Text can pass for a few fields, but has none of the control bytes with which these messages start. */
static bool is_telling(const struct protobuf_field *field)
{
    if (field->number == PROFILE_STRING)
        return !field->bytes.len;
    return is_message(field->number) && field->bytes.len &&
           (slice_find_byte(field->bytes, 1 << 3) || slice_find_byte(field->bytes, 2 << 3) ||
            slice_find_byte(field->bytes, 2 << 3 | WIRE_BYTES));
}

bool pprof_file_recognise(struct source *bytes)
{
    struct slice rest = source_peek(bytes, INPUT_HEAD_LEN);
    struct protobuf_field field;
    bool has_told = false;

    for (int i = 0; i < FIELDS_CHECKED && protobuf_take_field(&rest, &field); i++) {
        if (field.number > PROFILE_END || !has_right_type(&field) ||
            (is_message(field.number) && !protobuf_read_numbers(field.bytes, NULL, 0)))
            return has_told && i > 1;
        has_told |= is_telling(&field);
    }
    return has_told;
}

struct error *pprof_file_damage(const struct pprof_file *file, const char *place, const char *problem)
{
    return error_create(ERROR_FAILED, "the pprof profile is cut or corrupt at byte %zu: %s",
                        (size_t)(place - file->data), problem);
}

static struct error *read_all(struct pprof_file *file, struct source *bytes)
{
    while (file->len == file->capacity) {
        size_t capacity = MAX_OF(file->capacity * 2, FIRST_READ);

        if (capacity > FILE_LIMIT)
            return error_create(ERROR_FAILED, "a pprof profile must be smaller than 2 GiB");
        file->data = mapped_resize(file->data, file->capacity, capacity);
        file->capacity = capacity;
        file->len += source_read(bytes, file->data + file->len, capacity - file->len);
    }
    return source_take_error(bytes);
}

/* Returns the problem with the message, or NULL. */
static const char *table_add(struct pprof_table *table, struct slice message)
{
    uint64_t numbers[PPROF_ID + 1] = { 0 };
    uint32_t count = (uint32_t)table->messages.len;

    if (!protobuf_read_numbers(message, numbers, ARRAY_LEN(numbers)))
        return PPROF_MALFORMED;
    if (!numbers[PPROF_ID])
        return "an entry of a table has no id";
    if (!table->is_sparse && numbers[PPROF_ID] != count + 1) {
        table->is_sparse = true;
        for (uint32_t id = 1; id <= count; id++)
            id_map_intern(&table->indexes, id, id);
    }
    vector_push(&table->messages, message);
    if (table->is_sparse && id_map_intern(&table->indexes, numbers[PPROF_ID], count + 1) != count + 1)
        return "an id is used twice; if profiles were joined with cat, give each as a file of its own";
    return NULL;
}

/* What is needed only while the file is loaded. */
struct header {
    uint64_t numbers[PROFILE_END];
    struct slice sample_types[SAMPLE_TYPE_LIMIT];
    size_t sample_type_count;
};

static const char *index_field(struct pprof_file *file, struct header *header,
                               const struct protobuf_field *field)
{
    if (!has_right_type(field))
        return PPROF_MALFORMED;
    switch (field->number) {
    case PROFILE_SAMPLE_TYPE:
        if (header->sample_type_count == SAMPLE_TYPE_LIMIT)
            return "it has more sample types than the limit of 256";
        header->sample_types[header->sample_type_count++] = field->bytes;
        return NULL;
    case PROFILE_MAPPING:
        return table_add(&file->mappings, field->bytes);
    case PROFILE_LOCATION:
        return table_add(&file->locations, field->bytes);
    case PROFILE_FUNCTION:
        return table_add(&file->functions, field->bytes);
    case PROFILE_STRING:
        vector_push(&file->strings, field->bytes);
        return file->strings.items[0].len ? "the first string is not empty" : NULL;
    default:
        if (field->number < PROFILE_END)
            header->numbers[field->number] = field->value;
        return NULL;
    }
}

static struct error *index_fields(struct pprof_file *file, struct header *header)
{
    struct slice rest = { file->data, file->len };
    struct protobuf_field field;

    while (rest.len) {
        const char *start = rest.data;
        const char *problem =
            protobuf_take_field(&rest, &field) ? index_field(file, header, &field) : PPROF_MALFORMED;

        if (problem)
            return pprof_file_damage(file, start, problem);
    }
    if (!file->strings.len)
        return pprof_file_damage(file, rest.data, "it ends before its table of strings");
    return NULL;
}

static struct pprof_sample_type sample_type_of(struct slice type, struct slice unit)
{
    static const struct {
        const char *name;
        uint64_t nanoseconds;
    } times[] = { { "nanoseconds", 1 },      { "ns", 1 },
                  { "microseconds", 1000 },  { "us", 1000 },
                  { "ms", 1000000 },         { "milliseconds", 1000000 },
                  { "seconds", 1000000000 }, { "s", 1000000000 } };
    struct pprof_sample_type result = { type.len ? type : unit.len ? unit : SLICE("value") };
    bool is_count = !unit.len || slice_is(unit, "count");

    for (size_t i = 0; i < ARRAY_LEN(times); i++)
        result.nanoseconds += slice_is(unit, times[i].name) ? times[i].nanoseconds : 0;
    if (result.nanoseconds == 1)
        result.unit = (struct weight_unit){ UNIT_NANOSECONDS, result.name };
    else if (slice_is(unit, "bytes"))
        result.unit = (struct weight_unit){ UNIT_BYTES, unit };
    else if (is_count && (slice_is(type, "samples") || slice_is(type, "sample")))
        result.unit = UNIT_OF_SAMPLES;
    else
        result.unit = (struct weight_unit){ UNIT_EVENTS, is_count ? result.name : unit };
    return result;
}

static bool has_type_named(const struct pprof_file *file, struct slice name)
{
    vector_for_each (type, &file->types) {
        if (slice_equal(type->name, name))
            return true;
    }
    return false;
}

static struct error *read_sample_types(struct pprof_file *file, const struct header *header)
{
    CLEANUP(buffer_deinit) struct buffer longer = { 0 };
    struct slice preferred, name, unit;

    if (!pprof_file_string(file, header->numbers[PROFILE_DEFAULT_SAMPLE_TYPE], &preferred))
        return pprof_file_damage(file, file->data + file->len, PPROF_NO_STRING);
    file->default_type = file->count_type = PPROF_NOT_FOUND;
    for (size_t i = 0; i < header->sample_type_count; i++) {
        uint64_t numbers[VALUE_TYPE_END] = { 0 };

        if (!protobuf_read_numbers(header->sample_types[i], numbers, VALUE_TYPE_END))
            return pprof_file_damage(file, header->sample_types[i].data, PPROF_MALFORMED);
        if (!pprof_file_string(file, numbers[VALUE_TYPE_TYPE], &name) ||
            !pprof_file_string(file, numbers[VALUE_TYPE_UNIT], &unit))
            return pprof_file_damage(file, header->sample_types[i].data, PPROF_NO_STRING);

        struct pprof_sample_type type = sample_type_of(name, unit);
        /* Two types of one name would be added up as one event. */
        while (has_type_named(file, type.name)) {
            longer.len = 0;
            buffer_printf(&longer, "%.*s/%.*s", SLICE_ARGS(type.name), SLICE_ARGS(unit));
            type.name = arena_copy(&file->texts, buffer_slice(&longer));
        }
        vector_push(&file->types, type);
        if (file->count_type == PPROF_NOT_FOUND && type.unit.kind == UNIT_SAMPLES)
            file->count_type = i;
        if (file->default_type == PPROF_NOT_FOUND && preferred.len && slice_equal(name, preferred))
            file->default_type = i;
    }
    if (file->default_type == PPROF_NOT_FOUND)
        file->default_type = file->types.len - 1;
    return NULL;
}

/* --weight may ask for another type than the file prefers. */
static struct error *choose_default_type(struct pprof_file *file, enum weight weight)
{
    if (weight == WEIGHT_SAMPLES && file->count_type == PPROF_NOT_FOUND)
        return error_create(ERROR_FAILED,
                            "--weight=samples needs the sample type 'samples', which this pprof "
                            "profile lacks; choose one of its own with --event-filter");
    if (weight == WEIGHT_SAMPLES)
        file->default_type = file->count_type;
    for (size_t i = file->types.len; weight == WEIGHT_TIME && i-- > 0;) {
        if (file->types.items[i].nanoseconds && !file->types.items[file->default_type].nanoseconds)
            file->default_type = i;
    }
    return NULL;
}

/* Empty unless it is in hex, as the ids of ELF files are. */
static struct slice decode_build_id(struct pprof_file *file, struct slice digits)
{
    char bytes[64];

    if (digits.len % 2 || digits.len > 2 * sizeof(bytes) || !slice_all(digits, is_hex))
        return SLICE("");
    for (size_t i = 0; i < digits.len; i += 2)
        bytes[i / 2] = (char)strtoul((char[]){ digits.data[i], digits.data[i + 1], '\0' }, NULL, 16);
    return arena_copy(&file->texts, (struct slice){ bytes, digits.len / 2 });
}

static struct error *read_mappings(struct pprof_file *file, const struct header *header,
                                   const struct debug_paths *paths)
{
    static const struct debug_paths usual_paths;
    uint64_t ended_at = header->numbers[PROFILE_TIME] + header->numbers[PROFILE_DURATION];
    struct error *error = NULL;

    file->mapped = memory_zeroed(file->mappings.messages.len, sizeof(*file->mapped));
    for (size_t i = 0; i < file->mappings.messages.len; i++) {
        struct slice message = file->mappings.messages.items[i], path, build_id = SLICE("");
        struct pprof_mapping *mapping = &file->mapped[i];
        uint64_t numbers[MAPPING_END] = { 0 };

        protobuf_read_numbers(message, numbers, MAPPING_END);
        if (!pprof_file_string(file, numbers[MAPPING_PATH], &path) ||
            !pprof_file_string(file, numbers[MAPPING_BUILD_ID], &build_id))
            error_keep_first(&error, pprof_file_damage(file, message.data, PPROF_NO_STRING));

        bool is_kernel = slice_starts_with(path, "[kernel.kallsyms]");
        image_init(&mapping->image, is_kernel ? IMAGE_KERNEL : IMAGE_FILE,
                   is_kernel ? "[kernel.kallsyms]"
                             : arena_copy(&file->texts, slice_head(path, PATH_MAX)).data,
                   paths ? paths : &usual_paths);
        mapping->image.build_id = decode_build_id(file, build_id);
        if (header->numbers[PROFILE_TIME])
            mapping->image.provenance.recorded_at =
                (struct timespec){ (time_t)(ended_at / NANOSECONDS_PER_SECOND),
                                   (long)(ended_at % NANOSECONDS_PER_SECOND) };
        mapping->bias = is_kernel ? 0 : numbers[MAPPING_START] - numbers[MAPPING_FILE_OFFSET];
    }
    return error;
}

/* The pattern must match all of a name. */
static struct error *read_pattern(struct pprof_file *file, uint64_t index, struct regex **regex)
{
    CLEANUP(buffer_deinit) struct buffer whole = { 0 };
    struct slice pattern;

    if (!pprof_file_string(file, index, &pattern))
        return pprof_file_damage(file, file->data + file->len, PPROF_NO_STRING);
    if (!pattern.len)
        return NULL;
    buffer_printf(&whole, "^(?:%.*s)$", SLICE_ARGS(pattern));

    struct error *error = regex_create(buffer_slice(&whole), NULL, regex);
    if (!error)
        return NULL;
    error_destroy(error);
    return pprof_file_damage(file, pattern.data, "its pattern of frames to drop or keep is not valid");
}

struct error *pprof_file_load(struct pprof_file *file, struct source *bytes,
                              const struct read_options *options)
{
    static atomic_uint_fast64_t files_loaded;
    struct header header = { 0 };
    struct error *error = read_all(file, bytes);

    file->number = ++files_loaded;
    if (!error)
        error = index_fields(file, &header);
    if (!error)
        error = read_sample_types(file, &header);
    if (!error)
        error = read_mappings(file, &header, options->debug_paths);
    if (!error)
        error = read_pattern(file, header.numbers[PROFILE_DROP_FRAMES], &file->dropped);
    if (!error)
        error = read_pattern(file, header.numbers[PROFILE_KEEP_FRAMES], &file->kept);
    return error ? error : choose_default_type(file, options->weight);
}

static void table_deinit(struct pprof_table *table)
{
    vector_deinit(&table->messages);
    id_map_deinit(&table->indexes);
}

void pprof_file_deinit(struct pprof_file *file)
{
    for (size_t i = 0; file->mapped && i < file->mappings.messages.len; i++)
        image_deinit(&file->mapped[i].image);
    free(file->mapped);
    table_deinit(&file->mappings);
    table_deinit(&file->locations);
    table_deinit(&file->functions);
    vector_deinit(&file->strings);
    vector_deinit(&file->types);
    regex_destroy(file->dropped);
    regex_destroy(file->kept);
    arena_deinit(&file->texts);
    mapped_resize(file->data, file->capacity, 0);
}
