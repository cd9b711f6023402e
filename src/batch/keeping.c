#include "batch/keeping.h"

#include "base/hash.h"
#include "base/wording.h"
#include "batch/cache.h"
#include "batch/twins.h"
#include "store/keys.h"

static uint64_t path_key(const struct entry *entry)
{
    return hash_slice(slice_from_string(entry->path));
}

/* The same for a file whose whole archive has moved. */
static uint64_t moved_key(const struct entry *entry)
{
    return hash_slice(entry_relative_path(entry)) + hash_number(hash_number(entry->size) + entry->time);
}

static bool has_options(const struct entry *entry, const char *options)
{
    return entry->parts && !strcmp(entry->options, options);
}

/* The newest result of each file: with the job's options, or else with those that the folder has. */
static void list_results(struct batch *batch)
{
    const struct entry_list *known = &batch->state.known;
    const char *const options[] = { batch->options.facts.options, batch->state.facts.options };
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    CLEANUP(place_finder_deinit) struct place_finder places = { 0 };

    for (size_t pass = 0; pass < ARRAY_LEN(options); pass++) {
        for (size_t i = known->entries.len; i-- > 0;) {
            const struct entry *entry = &known->entries.items[i];

            if (!has_options(entry, options[pass]) || id_map_get(&seen, path_key(entry)))
                continue;

            uint64_t place = place_key(&places, entry);
            if (id_map_get(&seen, place))
                continue;
            id_map_intern(&seen, path_key(entry), 1);
            id_map_intern(&seen, place, 1);
            vector_push(&batch->keeping.results, (struct old_result){ *entry, place });
        }
    }
}

static void find_successors(struct batch *batch)
{
    struct keeping *keeping = &batch->keeping;
    const struct entry *listed = batch->list.entries.items;
    CLEANUP(id_map_deinit) struct id_map by_place = { 0 };
    CLEANUP(id_map_deinit) struct id_map newcomers = { 0 };
    CLEANUP(place_finder_deinit) struct place_finder places = { 0 };

    for (uint32_t i = 0; i < batch->list.entries.len; i++) {
        id_map_intern(&by_place, path_key(&listed[i]), i + 1);
        id_map_intern(&by_place, place_key(&places, &listed[i]), i + 1);
    }
    vector_for_each (old, &keeping->results) {
        uint32_t index = id_map_get(&by_place, path_key(&old->entry));

        if (index || (index = id_map_get(&by_place, old->place))) {
            old->successor = listed[index - 1].path;
            id_map_intern(&keeping->successors, path_key(&listed[index - 1]), 1);
        }
    }
    for (uint32_t i = 0; i < batch->list.entries.len; i++) {
        if (listed[i].time && !id_map_get(&keeping->successors, path_key(&listed[i])))
            id_map_intern(&newcomers, moved_key(&listed[i]), i + 1);
    }
    vector_for_each (old, &keeping->results) {
        uint32_t index = old->successor ? 0 : id_map_get(&newcomers, moved_key(&old->entry));

        if (index && !id_map_get(&keeping->successors, path_key(&listed[index - 1]))) {
            old->successor = listed[index - 1].path;
            id_map_intern(&keeping->successors, path_key(&listed[index - 1]), 1);
        }
    }
}

static struct error *check_forget_keys(const struct batch *batch)
{
    const struct layout *layout = &batch->options.facts.layout;
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    size_t key;

    keys_describe(&list, layout);
    vector_for_each (condition, &batch->options.forget) {
        if (!keys_find(layout, condition->key, &key))
            return error_create(ERROR_USAGE,
                                "cannot forget by '%.*s', as --layout has no {%.*s}; the keys are %s",
                                SLICE_ARGS(condition->key), SLICE_ARGS(condition->key), buffer_string(&list));
    }
    return NULL;
}

/* A file outside the layout has only its path. */
static bool is_to_be_forgotten(const struct batch *batch, const struct entry *entry)
{
    size_t key;

    vector_for_each (condition, &batch->options.forget) {
        keys_find(&batch->options.facts.layout, condition->key, &key);

        struct slice value = keys_value(entry, key);
        if (!value.len || !condition_holds(condition, value))
            return false;
    }
    return batch->options.forget.len;
}

/* Also those that shards have kept, with the merged folder's own results for them. */
static void forget(struct batch *batch)
{
    struct keeping *keeping = &batch->keeping;
    CLEANUP(id_map_deinit) struct id_map forgotten = { 0 };
    size_t left = 0;

    vector_for_each (entry, &batch->list.entries) {
        if (entry->is_kept && is_to_be_forgotten(batch, entry))
            id_map_intern(&forgotten, path_key(entry), 1);
        else
            batch->list.entries.items[left++] = *entry;
    }
    keeping->forgotten = batch->list.entries.len - left;
    batch->list.entries.len = left;
    left = 0;
    vector_for_each (old, &keeping->results) {
        if (!old->successor && is_to_be_forgotten(batch, &old->entry))
            keeping->forgotten++;
        else if (!old->successor || !id_map_get(&forgotten, hash_slice(slice_from_string(old->successor))))
            keeping->results.items[left++] = *old;
    }
    keeping->results.len = left;
}

static void describe_options(struct buffer *out, const char *options)
{
    buffer_append_string(out, *options ? "" : "no folding options");
    for (struct slice rest = slice_from_string(options); rest.len;) {
        struct slice option = slice_take_until(&rest, '\n');

        buffer_printf(out, "'%.*s'%s", SLICE_ARGS(option), rest.len ? " " : "");
    }
}

static struct error *check_options(const struct batch *batch)
{
    CLEANUP(buffer_deinit) struct buffer options = { 0 };
    size_t count = 0;

    vector_for_each (old, &batch->keeping.results)
        count += !old->successor && !has_options(&old->entry, batch->options.facts.options);
    if (!count)
        return NULL;
    describe_options(&options, batch->state.facts.options);
    return error_create(
        ERROR_FAILED,
        "'%s' keeps the results of %zu file%s that cannot be read again, made with %s; give the same "
        "options and rename or filter in queries, write to another folder, or drop those results with "
        "--forget 'path~.'",
        batch->options.out, count, plural(count), buffer_string(&options));
}

struct error *keeping_start(struct batch *batch, bool has_absent_archive)
{
    struct keeping *keeping = &batch->keeping;
    struct error *error = check_forget_keys(batch);

    keeping->is_active = batch->options.facts.keeps || (batch->options.forget.len && has_absent_archive);
    if (error || (!keeping->is_active && !batch->options.forget.len))
        return error;
    if (keeping->is_active) {
        list_results(batch);
        find_successors(batch);
    }
    vector_for_each (old, &keeping->results) {
        old->fits_layout = batch_place_entry(batch, &old->entry);
        old->entry.is_spare = old->entry.is_pending = false;
    }
    forget(batch);
    vector_for_each (old, &keeping->results)
        keeping->has_kept |= !old->successor && old->fits_layout;
    error = conditions_check(&batch->options.forget);
    return error ? error : check_options(batch);
}

/* Whether nothing of a capture is left at the path, as with a broken link or an emptied file. */
static bool is_husk(const struct entry *entry)
{
    return entry->status == ENTRY_SKIPPED || (entry->status == ENTRY_FAILED && !*entry->id);
}

void keeping_finish(struct batch *batch)
{
    struct keeping *keeping = &batch->keeping;
    CLEANUP(id_map_deinit) struct id_map by_path = { 0 };

    if (!keeping->is_active)
        return;
    for (uint32_t i = 0; i < batch->list.entries.len; i++)
        id_map_intern(&by_path, path_key(&batch->list.entries.items[i]), i + 1);
    vector_for_each (old, &keeping->results) {
        uint32_t index =
            old->successor ? id_map_get(&by_path, hash_slice(slice_from_string(old->successor))) : 0;
        struct entry *successor = index ? &batch->list.entries.items[index - 1] : NULL;
        bool can_count = old->fits_layout && has_options(&old->entry, batch->options.facts.options);

        if (successor && (entry_counts(successor) || (successor->loss && !successor->is_kept)))
            continue;
        old->entry.is_kept = true;
        if (can_count && !old->successor)
            vector_push(&batch->list.entries, old->entry);
        else if (can_count && successor && (is_husk(successor) || successor->loss))
            *successor = old->entry;
        else
            vector_push(&batch->spares.entries, old->entry);
        keeping->outside_layout += !old->successor && !old->fits_layout;
    }
    entry_list_sort(&batch->list);
    twins_drop(batch);
}
