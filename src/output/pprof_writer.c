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

struct encoder {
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

static void end_message(struct encoder *encoder, unsigned field)
{
    put_bytes(&encoder->file->text, field, &encoder->message);
    output_file_drain(encoder->file);
}

static void write_string(struct encoder *encoder, struct slice text)
{
    escape_to_utf8(&encoder->message, text);
    end_message(encoder, PROFILE_STRING);
}

static void write_sample_type(struct encoder *encoder, unsigned type, unsigned unit)
{
    put_number(&encoder->message, VALUE_TYPE_TYPE, type);
    put_number(&encoder->message, VALUE_TYPE_UNIT, unit);
    end_message(encoder, PROFILE_SAMPLE_TYPE);
}

static void write_samples(struct encoder *encoder, const struct profile *profile, struct numbered_names *used,
                          bool counts_samples_too)
{
    CLEANUP(stack_walk_deinit) struct stack_walk walk;

    stack_walk_init(&walk, &profile->tree, profile->names, profile->top);
    while (!encoder->file->error && stack_walk_next(&walk)) {
        const struct tally *tally = stack_tree_tally(&profile->tree, walk.node);

        for (size_t i = walk.frames.len; i-- > 0;)
            put_varint(&encoder->inner, numbered_names_use(used, walk.frames.items[i]) + 1);
        put_bytes(&encoder->message, SAMPLE_LOCATIONS, &encoder->inner);
        if (counts_samples_too)
            put_varint(&encoder->inner, tally->samples);
        put_varint(&encoder->inner, tally->weight);
        put_bytes(&encoder->message, SAMPLE_VALUES, &encoder->inner);
        end_message(encoder, PROFILE_SAMPLE);
    }
}

/* The system name is left out, because pprof shortens the name of a function that has one. */
static void write_function(struct encoder *encoder, uint64_t number, struct slice name)
{
    put_number(&encoder->message, ID, number + 1);
    put_number(&encoder->message, LOCATION_MAPPING, 1);
    put_number(&encoder->inner, LINE_FUNCTION, number + 1);
    put_bytes(&encoder->message, LOCATION_LINE, &encoder->inner);
    end_message(encoder, PROFILE_LOCATION);

    put_number(&encoder->message, ID, number + 1);
    put_number(&encoder->message, FUNCTION_NAME, STRING_FIRST_NAME + number);
    end_message(encoder, PROFILE_FUNCTION);
    write_string(encoder, name);
}

static struct error *write_message(struct output_file *file, const struct profile *profile,
                                   struct weight_unit unit)
{
    const struct slice strings[] = { SLICE(""), SLICE("samples"), SLICE("count"), unit.name,
                                     SLICE("nanoseconds") };
    struct encoder encoder = { file };
    struct numbered_names used;

    if (profile_total(profile).weight > INT64_MAX)
        return error_create(ERROR_FAILED,
                            "the sum of weights passes pprof's limit of 63 bits; try --weight=samples");
    for (size_t i = 0; i < ARRAY_LEN(strings); i++)
        write_string(&encoder, strings[i]);
    if (unit.kind != UNIT_SAMPLES)
        write_sample_type(&encoder, STRING_SAMPLES, STRING_COUNT);
    write_sample_type(&encoder, STRING_WEIGHT,
                      unit.kind == UNIT_NANOSECONDS ? STRING_NANOSECONDS : STRING_COUNT);

    /* It keeps pprof from looking for binaries. */
    put_number(&encoder.message, ID, 1);
    put_number(&encoder.message, MAPPING_HAS_FUNCTIONS, true);
    end_message(&encoder, PROFILE_MAPPING);

    numbered_names_init(&used, profile->names);
    write_samples(&encoder, profile, &used, unit.kind != UNIT_SAMPLES);
    for (size_t i = 0; i < used.ids.len; i++)
        write_function(&encoder, i, name_table_get(profile->names, used.ids.items[i]));
    numbered_names_deinit(&used);
    buffer_deinit(&encoder.message);
    buffer_deinit(&encoder.inner);
    return NULL;
}

static struct error *write_profile(struct output_file *file, void *result,
                                   const struct write_options *options)
{
    if (!file->compressor)
        file->compressor = compressor_create(COMPRESSION_GZIP);
    return write_message(file, result, profile_unit(result));
}

const struct writer pprof_writer = {
    .name = "pprof",
    .suffix = ".pb",
    .shows = RESULT_PROFILE,
    .is_binary = true,
    .write = write_profile,
};
