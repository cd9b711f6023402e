#include "output/explorer/explorer_about.h"

#include <inttypes.h>

#include "input/input.h"
#include "output/explorer/explorer_options.h"
#include "output/flame/flame_writer.h"
#include "symbols/source_file.h"

/* As text, since they have more than 53 bits. */
static json_t *json_from_time(uint64_t nanoseconds)
{
    return json_sprintf("%" PRIu64, nanoseconds);
}

static json_t *describe_time(const struct explorer_rows *rows)
{
    if (!rows->is_timed)
        return json_null();
    return json_pack("{so so so so}", "origin", json_from_time(rows->origin), "first",
                     json_from_time(rows->first_time), "last", json_from_time(rows->last_time), "tick",
                     json_from_count(rows->tick));
}

static json_t *describe_unit(const struct profile *profile, const struct drawing_options *drawing)
{
    struct weight_unit unit =
        drawing->count_name ? (struct weight_unit){ UNIT_EVENTS, slice_from_string(drawing->count_name) }
                            : profile_unit(profile);

    return json_pack("{sb sb so}", "isTime", unit.kind == UNIT_NANOSECONDS, "isBytes",
                     unit.kind == UNIT_BYTES, "name", json_from_slice(unit.name));
}

/* The text of each file that has a sampled line and can be found, by its name in the profile. */
static json_t *embed_sources(const struct explorer_tree *tree, struct name_table *names,
                             const struct explorer_options *options)
{
    CLEANUP(memory_release) bool *is_tried = memory_zeroed(name_table_count(names), sizeof(bool));
    json_t *sources = memory_checked(json_array());

    vector_for_each (leaf, &tree->leaves) {
        if (!leaf->file || is_tried[leaf->file])
            continue;
        is_tried[leaf->file] = true;

        CLEANUP(source_file_deinit) struct source_file file;
        struct slice path = name_table_get(names, leaf->file);
        source_file_init(&file, &(struct source_search){ &options->source_folders, options->symfs }, path,
                         name_table_get(names, leaf->name));
        if (file.path.len)
            json_array_append_new(
                sources, json_pack("[oo]", json_from_slice(path), json_from_slice(buffer_slice(&file.text))));
    }
    return sources;
}

static json_t *json_from_option(const char *text)
{
    return json_from_slice(slice_from_string(text ? text : ""));
}

json_t *explorer_about_describe(const struct profile *profile, const struct explorer_tree *tree,
                                const struct explorer_rows *rows, const struct write_options *options)
{
    const struct explorer_options *explorer = options->explorer;

    return memory_checked(json_pack(
        "{so so so so sb sb sb so so}", "unit", describe_unit(profile, options->drawing), "time",
        describe_time(rows), "over", json_from_option(explorer->over), "by", json_from_option(explorer->by),
        "countsWeights", rows->counts_weights, "isInverted", options->drawing->is_reversed, "showsFullPaths",
        explorer->shows_full_paths, "subtitle", json_from_option(options->drawing->subtitle), "sources",
        explorer->embeds_source ? embed_sources(tree, profile->names, explorer) : json_null()));
}

static void append_inputs(struct buffer *title, const string_vector *operands)
{
    for (size_t i = 0; i < MIN_OF(operands->len, 2); i++) {
        struct slice word = slice_from_string(input_display_name(operands->items[i]));

        slice_cut_prefix(&word, "--where=");
        buffer_append_string(title, i ? ", " : "");
        buffer_append(title, word);
    }
    if (operands->len > 2)
        buffer_printf(title, " and %zu more", operands->len - 2);
}

void explorer_about_append_title(struct buffer *title, const struct write_options *options)
{
    const string_vector *operands = options->explorer->operands;

    if (options->drawing->title) {
        buffer_append_string(title, options->drawing->title);
        return;
    }
    append_inputs(title, &operands[SIDE_BEFORE]);
    buffer_append_string(title, operands[SIDE_BEFORE].len ? " → " : "");
    append_inputs(title, &operands[SIDE_AFTER]);
}

static void put_words(struct buffer *column, const string_vector *words, const string_vector *left_out)
{
    vector_for_each (word, words) {
        bool counts = true;

        for (size_t i = 0; left_out && i < left_out->len; i++)
            counts &= strcmp(left_out->items[i], input_display_name(*word)) != 0;
        if (counts)
            column_put_text(column, slice_from_string(*word));
    }
}

void explorer_about_put_words(const struct explorer_options *options, const string_vector *left_out,
                              struct columns *columns)
{
    put_words(&columns->of[COLUMN_OPERANDS], &options->operands[SIDE_AFTER], left_out);
    put_words(&columns->of[COLUMN_OPERANDS_BEFORE], &options->operands[SIDE_BEFORE], left_out);
    put_words(&columns->of[COLUMN_VERDICT_WORDS], &options->verdict_words, NULL);
    column_put_text(&columns->of[COLUMN_OPTIONS], options->shaping_options);
}
