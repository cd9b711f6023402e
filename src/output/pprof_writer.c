#include "output/pprof_writer.h"

#include "base/escape.h"
#include "base/protobuf.h"
#include "formats/pprof/pprof_fields.h"
#include "output/numbered_names.h"
#include "profile/stack_walk.h"

/* The string table starts with these, and the names of the functions follow. */
enum {
    STRING_EMPTY,
    STRING_SAMPLES,
    STRING_COUNT,
    STRING_WEIGHT,
    STRING_UNIT,
    STRING_FIRST_NAME
};

struct encoder {
    struct output_file *file;
    struct buffer message, inner;
};

static void end_message(struct encoder *encoder, unsigned field)
{
    protobuf_put_bytes(&encoder->file->text, field, &encoder->message);
    output_file_drain(encoder->file);
}

static void write_string(struct encoder *encoder, struct slice text)
{
    escape_to_utf8(&encoder->message, text);
    end_message(encoder, PROFILE_STRING);
}

static void write_sample_type(struct encoder *encoder, unsigned type, unsigned unit)
{
    protobuf_put_number(&encoder->message, VALUE_TYPE_TYPE, type);
    protobuf_put_number(&encoder->message, VALUE_TYPE_UNIT, unit);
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
            protobuf_put_varint(&encoder->inner, numbered_names_use(used, walk.frames.items[i]) + 1);
        protobuf_put_bytes(&encoder->message, SAMPLE_LOCATIONS, &encoder->inner);
        if (counts_samples_too)
            protobuf_put_varint(&encoder->inner, tally->samples);
        protobuf_put_varint(&encoder->inner, tally->weight);
        protobuf_put_bytes(&encoder->message, SAMPLE_VALUES, &encoder->inner);
        end_message(encoder, PROFILE_SAMPLE);
    }
}

/* The system name is left out, because pprof shortens the name of a function that has one. */
static void write_function(struct encoder *encoder, uint64_t number, struct slice name)
{
    protobuf_put_number(&encoder->message, PPROF_ID, number + 1);
    protobuf_put_number(&encoder->message, LOCATION_MAPPING, 1);
    protobuf_put_number(&encoder->inner, LINE_FUNCTION, number + 1);
    protobuf_put_bytes(&encoder->message, LOCATION_LINE, &encoder->inner);
    end_message(encoder, PROFILE_LOCATION);

    protobuf_put_number(&encoder->message, PPROF_ID, number + 1);
    protobuf_put_number(&encoder->message, FUNCTION_NAME, STRING_FIRST_NAME + number);
    end_message(encoder, PROFILE_FUNCTION);
    write_string(encoder, name);
}

static struct error *write_message(struct output_file *file, const struct profile *profile,
                                   struct weight_unit unit)
{
    const struct slice strings[] = { SLICE(""), SLICE("samples"), SLICE("count"), unit.name,
                                     unit.kind == UNIT_NANOSECONDS ? SLICE("nanoseconds") : SLICE("bytes") };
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
                      unit.kind == UNIT_NANOSECONDS || unit.kind == UNIT_BYTES ? STRING_UNIT : STRING_COUNT);

    /* It keeps pprof from looking for binaries. */
    protobuf_put_number(&encoder.message, PPROF_ID, 1);
    protobuf_put_number(&encoder.message, MAPPING_HAS_FUNCTIONS, true);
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
