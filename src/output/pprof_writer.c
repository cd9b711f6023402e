#include "output/pprof_writer.h"

#include "base/escape.h"
#include "output/numbered_names.h"
#include "profile/stack_walk.h"

/* Field numbers. An id is field 1 of each message that has one. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING
};
enum {
    VALUE_TYPE_TYPE = 1,
    VALUE_TYPE_UNIT
};
enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES
};
enum {
    ID = 1,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    FUNCTION_NAME = 2
};

/* The string table starts with these, and the names of the functions follow. */
enum {
    STRING_EMPTY,
    STRING_SAMPLES,
    STRING_COUNT,
    STRING_WEIGHT,
    STRING_NANOSECONDS,
    STRING_FIRST_NAME
};

struct writer {
    struct output_file *file;
    struct buffer message, inner;
};

static void put_varint(struct buffer *out, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        buffer_append_byte(out, (char)(number | 0x80));
    buffer_append_byte(out, (char)number);
}

static void put_number(struct buffer *out, unsigned field, uint64_t number)
{
    put_varint(out, field << 3);
    put_varint(out, number);
}

/* Empties `bytes`. */
static void put_bytes(struct buffer *out, unsigned field, struct buffer *bytes)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, bytes->len);
    buffer_append(out, buffer_slice(bytes));
    bytes->len = 0;
}

static void end_message(struct writer *writer, unsigned field)
{
    put_bytes(&writer->file->text, field, &writer->message);
    output_file_drain(writer->file);
}

static void write_string(struct writer *writer, struct slice text)
{
    escape_to_utf8(&writer->message, text);
    end_message(writer, PROFILE_STRING);
}

static void write_sample_type(struct writer *writer, unsigned type, unsigned unit)
{
    put_number(&writer->message, VALUE_TYPE_TYPE, type);
    put_number(&writer->message, VALUE_TYPE_UNIT, unit);
    end_message(writer, PROFILE_SAMPLE_TYPE);
}

static void write_samples(struct writer *writer, const struct profile *profile, struct numbered_names *used,
                          bool counts_samples_too)
{
    CLEANUP(stack_walk_deinit) struct stack_walk walk;

    stack_walk_init(&walk, &profile->tree, profile->names, profile->top);
    while (!writer->file->error && stack_walk_next(&walk)) {
        const struct tally *tally = stack_tree_tally(&profile->tree, walk.node);

        for (size_t i = walk.frames.len; i-- > 0;)
            put_varint(&writer->inner, numbered_names_use(used, walk.frames.items[i]) + 1);
        put_bytes(&writer->message, SAMPLE_LOCATIONS, &writer->inner);
        if (counts_samples_too)
            put_varint(&writer->inner, tally->samples);
        put_varint(&writer->inner, tally->weight);
        put_bytes(&writer->message, SAMPLE_VALUES, &writer->inner);
        end_message(writer, PROFILE_SAMPLE);
    }
}

/* With no system name, which pprof would take as leave to shorten it. */
static void write_function(struct writer *writer, uint64_t number, struct slice name)
{
    put_number(&writer->message, ID, number + 1);
    put_number(&writer->message, LOCATION_MAPPING, 1);
    put_number(&writer->inner, LINE_FUNCTION, number + 1);
    put_bytes(&writer->message, LOCATION_LINE, &writer->inner);
    end_message(writer, PROFILE_LOCATION);

    put_number(&writer->message, ID, number + 1);
    put_number(&writer->message, FUNCTION_NAME, STRING_FIRST_NAME + number);
    end_message(writer, PROFILE_FUNCTION);
    write_string(writer, name);
}

struct error *pprof_write(struct output_file *file, const struct profile *profile, struct weight_unit unit)
{
    const struct slice strings[] = { SLICE(""), SLICE("samples"), SLICE("count"), unit.name,
                                     SLICE("nanoseconds") };
    struct writer writer = { file };
    struct numbered_names used;

    if (profile_total(profile).weight > INT64_MAX)
        return error_create(ERROR_FAILED,
                            "the sum of weights passes pprof's limit of 63 bits; try --weight=samples");
    for (size_t i = 0; i < ARRAY_LEN(strings); i++)
        write_string(&writer, strings[i]);
    if (unit.kind != UNIT_SAMPLES)
        write_sample_type(&writer, STRING_SAMPLES, STRING_COUNT);
    write_sample_type(&writer, STRING_WEIGHT,
                      unit.kind == UNIT_NANOSECONDS ? STRING_NANOSECONDS : STRING_COUNT);

    /* It keeps pprof from looking for binaries. */
    put_number(&writer.message, ID, 1);
    put_number(&writer.message, MAPPING_HAS_FUNCTIONS, true);
    end_message(&writer, PROFILE_MAPPING);

    numbered_names_init(&used, profile->names);
    write_samples(&writer, profile, &used, unit.kind != UNIT_SAMPLES);
    for (size_t i = 0; i < used.ids.len; i++)
        write_function(&writer, i, name_table_get(profile->names, used.ids.items[i]));
    numbered_names_deinit(&used);
    buffer_deinit(&writer.message);
    buffer_deinit(&writer.inner);
    return NULL;
}
