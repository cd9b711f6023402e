#include "store/manifest.h"

#include <errno.h>

#include "base/whole_file.h"
#include "output/json.h"

static struct error *refuse_version(const char *folder, long long version)
{
    return error_create(ERROR_FAILED,
                        "'%s' has format version %lld, and this foldstack knows only %d; use a newer one",
                        folder, version, STATE_VERSION);
}

static const char *keep_string(struct entry_list *owner, const char *encoded)
{
    return entry_list_keep_decoded(owner, slice_from_string(encoded));
}

/* A job removes the listed outputs that it no longer writes, so a damaged list must not name any other file.
 */
static bool is_output_name(const char *name)
{
    struct slice text = slice_from_string(name ? name : "");

    return slice_ends_with(text, ".folded") && !is_one_of(text.data[0], "./") && !slice_find(text, "/.");
}

static bool unpack_facts(struct job_facts *facts, struct entry_list *owner, json_t *root)
{
    const char *options, *pattern, *group_by;
    int shard, shard_count, readers = 0;

    if (json_unpack(root, "{ss ss ss si si s?i}", "options", &options, "layout", &pattern, "group_by",
                    &group_by, "shard", &shard, "shards", &shard_count, "readers", &readers) ||
        shard < 0 || shard >= shard_count)
        return false;
    *facts = (struct job_facts){ keep_string(owner, options),
                                 { keep_string(owner, pattern), keep_string(owner, group_by) },
                                 (unsigned)shard,
                                 (unsigned)shard_count,
                                 (unsigned)readers };

    struct error *error = layout_check(&facts->layout);
    bool is_valid = !error;
    error_destroy(error);
    return is_valid;
}

static bool unpack_progress(struct manifest *manifest, struct entry_list *owner, json_t *root)
{
    const char *digest;
    json_t *outputs;

    if (json_unpack(root, "{ss so}", "digest", &digest, "outputs", &outputs))
        return false;
    manifest->digest = entry_list_keep(owner, digest);
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const char *name = json_string_value(json_array_get(outputs, i));

        if (!is_output_name(name))
            return false;
        vector_push(&manifest->outputs, entry_list_keep(owner, name));
    }
    return true;
}

struct error *manifest_read(struct manifest *manifest, struct job_facts *facts, struct entry_list *owner,
                            const char *folder)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct error *error = NULL;

    *manifest = (struct manifest){ .digest = "" };
    buffer_printf(&path, "%s/.state/manifest.json", folder);
    if (!whole_file_read(buffer_string(&path), &text))
        return errno == ENOENT ? NULL : error_create(ERROR_FAILED, "cannot read '%s': %m", path.data);

    json_t *root = json_loadb(text.data, text.len, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > STATE_VERSION)
        error = refuse_version(folder, version);
    else if (version < 1 || !unpack_progress(manifest, owner, root) ||
             (version == 1 && !unpack_facts(facts, owner, root)))
        error = error_create(ERROR_FAILED, "'%s' is damaged; remove it, and the next job writes a new one",
                             path.data);
    manifest->version = (unsigned)MIN_OF(MAX_OF(version, 0), STATE_VERSION + 1);
    json_decref(root);
    return error;
}

void manifest_append(struct buffer *out, const char *digest, const string_vector *outputs)
{
    json_append_up_to_list(out, json_pack("{si ss}", "version", STATE_VERSION, "digest", digest), "outputs");
    vector_for_each (output, outputs) {
        buffer_append_string(out, output == outputs->items ? "\n" : ",\n");
        json_append(out, json_string(*output));
    }
    buffer_append_string(out, "]}\n");
}
