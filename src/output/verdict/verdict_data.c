/* A verdict for programs, with every function: JSON and CSV. */
#include <math.h>

#include "output/csv.h"
#include "output/json.h"
#include "output/verdict/verdict_result.h"
#include "output/verdict/verdict_writers.h"

#define FIELD_COUNT 13

static const char *const field_names[FIELD_COUNT] = {
    "before", "after",      "change",        "low",          "high",         "found",      "moved",
    "fails",  "detectable", "weight_before", "weight_after", "share_before", "share_after"
};

/* A number that is not finite is unknown. */
struct fields {
    struct field {
        double value;
        bool is_flag;
    } items[FIELD_COUNT];
};

static struct fields fields_of(const struct change *change)
{
    double percent = change->before > 0 ? change->before / 100 : NAN;

    return (struct fields){ {
        { change->before },
        { change->after },
        { change_size(change) / percent },
        { change->low / percent },
        { change->high / percent },
        { change->is_found, true },
        { change->is_moved, true },
        { change->fails, true },
        { change->reach / percent },
        { change->weights[SIDE_BEFORE] },
        { change->weights[SIDE_AFTER] },
        { change->shares[SIDE_BEFORE] },
        { change->shares[SIDE_AFTER] },
    } };
}

static void append_field(struct buffer *out, struct field field, const char *unknown)
{
    if (field.is_flag)
        buffer_append_string(out, field.value != 0 ? "true" : "false");
    else if (!isfinite(field.value))
        buffer_append_string(out, unknown);
    else if (field.value >= 0 && field.value < 0x1p63 && field.value == floor(field.value))
        buffer_append_number(out, (uint64_t)field.value);
    else
        buffer_printf(out, "%.12g", field.value);
}

static void append_json_change(struct buffer *out, const char *key, const struct change *change)
{
    struct fields fields = fields_of(change);

    buffer_printf(out, ", \"%s\": ", key);
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        buffer_append_string(out, i ? ", \"" : "{\"");
        buffer_append_string(out, field_names[i]);
        buffer_append_string(out, "\": ");
        append_field(out, fields.items[i], "null");
    }
    buffer_append_byte(out, '}');
}

static json_t *advice_to_json(const struct advice *advice)
{
    return advice->repetitions ? json_pack("{sf si}", "change", advice->smaller_reach, "repetitions",
                                           (int)advice->repetitions)
                               : json_null();
}

static json_t *summary_to_json(const struct verdict_result *result)
{
    static const char *const bases[] = { "repetitions", "sampling", "none" };
    const struct verdict *verdict = result->verdict;
    CLEANUP(buffer_deinit) struct buffer unit = { 0 };
    json_t *left_out = json_array();

    vector_for_each (path, &result->left_out)
        json_array_append_new(left_out, json_from_slice(slice_from_string(*path)));
    weight_unit_describe(&unit, result->unit);
    return json_pack(
        "{ss sb ss ss so sf s{sI sI} so so}", "verdict", conclusion_name(verdict->conclusion), "fails",
        verdict->fails, "noise", bases[verdict->basis], "judged",
        verdict->options.judges_shares ? "shares" : "weights", "unit", json_from_slice(buffer_slice(&unit)),
        "confidence", verdict->options.confidence, "repetitions", "before",
        (json_int_t)verdict->repetitions[SIDE_BEFORE], "after", (json_int_t)verdict->repetitions[SIDE_AFTER],
        "left_out", left_out, "to_detect",
        advice_to_json(verdict->options.judges_shares ? &verdict->for_heaviest : &verdict->for_total));
}

static struct error *write_json(struct output_file *file, void *result, const struct write_options *options)
{
    const struct verdict *verdict = ((const struct verdict_result *)result)->verdict;
    struct buffer *out = &file->text;

    json_append(out, summary_to_json(result));
    out->len--;
    append_json_change(out, "total", &verdict->total);
    buffer_append_string(out, ", \"functions\": [");
    vector_for_each (function, &verdict->functions) {
        buffer_printf(out, "%s\n{\"function\": ", function == verdict->functions.items ? "" : ",");
        json_append(out, json_from_slice(name_table_get(verdict->names, function->name)));
        append_json_change(out, "self", &function->own);
        append_json_change(out, "total", &function->total);
        buffer_append_byte(out, '}');
        output_file_drain(file);
    }
    buffer_append_string(out, "\n]}\n");
    return NULL;
}

static void append_csv_row(struct output_file *file, const char *weight, struct slice name,
                           const struct change *change)
{
    struct fields fields = fields_of(change);

    buffer_printf(&file->text, "%s,", weight);
    csv_append_text(file, name);
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        buffer_append_byte(&file->text, ',');
        append_field(&file->text, fields.items[i], "");
    }
    buffer_append_byte(&file->text, '\n');
    output_file_drain(file);
}

static struct error *write_csv(struct output_file *file, void *result, const struct write_options *options)
{
    const struct verdict *verdict = ((const struct verdict_result *)result)->verdict;

    buffer_append_string(&file->text, "weight,function");
    for (size_t i = 0; i < FIELD_COUNT; i++)
        buffer_printf(&file->text, ",%s", field_names[i]);
    buffer_append_byte(&file->text, '\n');
    append_csv_row(file, "all", SLICE(""), &verdict->total);
    vector_for_each (function, &verdict->functions) {
        struct slice name = name_table_get(verdict->names, function->name);

        append_csv_row(file, "self", name, &function->own);
        append_csv_row(file, "total", name, &function->total);
    }
    return NULL;
}

const struct writer verdict_json_writer = {
    .name = "json",
    .suffix = ".json",
    .shows = RESULT_VERDICT,
    .write = write_json,
};

const struct writer verdict_csv_writer = {
    .name = "csv",
    .suffix = ".csv",
    .shows = RESULT_VERDICT,
    .write = write_csv,
};
