#include "store/folder.h"

#include <pthread.h>

#include "base/hash.h"
#include "base/wording.h"
#include "formats/perf/perf_event_name.h"
#include "store/format_1.h"
#include "store/keys.h"
#include "store/percent_code.h"
#include "store/scan.h"

struct error *folder_open(struct folder *folder, const char *path)
{
    const struct state *state = &folder->state;
    struct error *error = state_open(&folder->state, path, STATE_FOR_QUERY);
    bool has_files = false;

    folder->lacks_files = !error && state->version == 1 && *state->manifest.digest &&
                          !format_1_has_digest(&state->known, &state->facts, state->manifest.digest);
    vector_for_each (entry, &state->known.entries) {
        has_files |= !entry->is_pending;
        if (!error && entry->is_borrowed)
            return error_create(ERROR_FAILED,
                                "'%s' is a shard that has only what was new; ask the merged folder", path);
    }
    if (!error && (!state->version || (state->version == 1 && !has_files && !*state->manifest.digest)))
        return error_create(ERROR_FAILED, "no batch has finished in '%s' yet", path);
    return error;
}

void folder_close(struct folder *folder)
{
    state_close(&folder->state);
}

static bool has_stacks(const struct entry *file)
{
    return file->parts && (file->status == ENTRY_OK || file->status == ENTRY_PARTIAL);
}

/* Lists the values of the files that the conditions before it have left. */
static struct error *refuse_condition(const struct selection *selection, const struct condition *condition,
                                      size_t key, bool is_first)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    VECTOR(struct slice) values = { 0 };

    vector_for_each (file, &selection->files) {
        if (has_stacks(*file))
            vector_push(&values, keys_value(*file, key));
    }
    values_describe(&list, values.items, values.len);
    vector_deinit(&values);
    if (!list.len)
        return error_create(ERROR_FAILED, "'%s' selects nothing, as no file in '%s' has samples",
                            condition->text, selection->folder->state.folder);
    return error_create(ERROR_FAILED, "'%s' selects no file in '%s'; %sthe values of %.*s are %s",
                        condition->text, selection->folder->state.folder,
                        is_first ? "" : "under the conditions before it, ", SLICE_ARGS(condition->key),
                        buffer_string(&list));
}

static struct error *apply_condition(struct selection *selection, const struct condition *condition,
                                     size_t key, bool is_first)
{
    size_t kept = 0;
    bool leaves_stacks = false;

    vector_for_each (file, &selection->files)
        leaves_stacks =
            leaves_stacks || (has_stacks(*file) && condition_holds(condition, keys_value(*file, key)));
    if (!leaves_stacks)
        return refuse_condition(selection, condition, key, is_first);
    vector_for_each (file, &selection->files) {
        if (condition_holds(condition, keys_value(*file, key)))
            selection->files.items[kept++] = *file;
    }
    selection->files.len = kept;
    return regex_vector_check(&condition->pattern);
}

static void keep_files_with_stacks(struct selection *selection)
{
    size_t kept = 0;

    vector_for_each (file, &selection->files) {
        selection->partial_files += (*file)->status == ENTRY_PARTIAL;
        selection->failed_files += (*file)->status == ENTRY_FAILED;
        if (has_stacks(*file))
            selection->files.items[kept++] = *file;
    }
    selection->files.len = kept;
}

static struct slice keep_text(struct selection *selection, struct slice text)
{
    return name_table_get(selection->texts, name_table_intern(selection->texts, text));
}

static struct folder_event *find_event(struct selection *selection, struct slice label)
{
    uint32_t index =
        id_map_intern(&selection->event_indexes, hash_slice(label), (uint32_t)selection->events.len + 1);

    if (index > selection->events.len) {
        CLEANUP(buffer_deinit) struct buffer name = { 0 };

        percent_decode(&name, label);
        vector_push(&selection->events,
                    (struct folder_event){ keep_text(selection, buffer_slice(&name)), RECORD_IS_SECONDARY,
                                           .label_hash = hash_slice(label) });
    }
    return &selection->events.items[index - 1];
}

struct census {
    struct selection *selection;
    pthread_mutex_t lock; /* guards the selection's events */
};

static void add_unit(struct selection *selection, struct unit_set *units, struct weight_unit unit)
{
    if (unit.kind && (unit.kind != units->first.kind || !slice_equal(unit.name, units->first.name)))
        unit_set_add(units, (struct weight_unit){ unit.kind, keep_text(selection, unit.name) });
}

static struct error *count_events(void *context, const struct scan_item *item,
                                  const struct file_stacks *stacks)
{
    struct census *census = context;

    pthread_mutex_lock(&census->lock);
    vector_for_each (own, &stacks->record->events) {
        struct folder_event *event = find_event(census->selection, own->label);

        event->flags = ((event->flags | own->flags) & ~(unsigned)RECORD_IS_SECONDARY) |
                       (event->flags & own->flags & RECORD_IS_SECONDARY);
        add_unit(census->selection, &event->units, own->units.first);
        add_unit(census->selection, &event->units, own->units.second);
        event->overflows |= __builtin_add_overflow(event->weight, own->weight, &event->weight);
        event->overflows |= __builtin_add_overflow(event->samples, own->samples, &event->samples);
    }
    pthread_mutex_unlock(&census->lock);
    return NULL;
}

static int compare_events(const void *left, const void *right)
{
    const struct folder_event *a = left, *b = right;
    int order = ORDER_OF(a->flags & RECORD_IS_SECONDARY, b->flags & RECORD_IS_SECONDARY);

    if (!order)
        order = ORDER_OF(b->samples, a->samples);
    return order ? order : slice_compare(a->name, b->name);
}

static void sort_events(struct selection *selection)
{
    vector_sort(&selection->events, compare_events);
    id_map_clear(&selection->event_indexes);
    for (uint32_t i = 0; i < selection->events.len; i++)
        id_map_intern(&selection->event_indexes, selection->events.items[i].label_hash, i + 1);
}

static struct error *list_events(struct selection *selection, unsigned threads)
{
    struct census census = { selection, PTHREAD_MUTEX_INITIALIZER };
    CLEANUP(scan_deinit) struct scan scan = { 0 };

    for (size_t i = 0; i < selection->files.len; i++)
        scan_add(&scan, selection->files.items[i], i);

    struct error *error = scan_check(&scan, threads, count_events, &census);
    sort_events(selection);
    return error;
}

struct error *selection_init(struct selection *selection, struct folder *folder,
                             const condition_vector *conditions, unsigned threads)
{
    struct error *error = NULL;
    size_t key;

    *selection = (struct selection){ folder, .texts = name_table_create() };
    vector_for_each (entry, &folder->state.known.entries) {
        if (!entry->is_spare && !entry->is_pending)
            vector_push(&selection->files, entry);
    }
    for (size_t i = 0; conditions && i < conditions->len && !error; i++) {
        if (keys_find(&folder->state.facts.layout, conditions->items[i].key, &key))
            error = apply_condition(selection, &conditions->items[i], key, i == selection->on_labels.len);
        else
            vector_push(&selection->on_labels, conditions->items[i]);
    }
    keep_files_with_stacks(selection);
    return error ? error : list_events(selection, threads);
}

void selection_deinit(struct selection *selection)
{
    vector_deinit(&selection->files);
    vector_deinit(&selection->events);
    vector_deinit(&selection->on_labels);
    name_table_destroy(selection->texts);
    id_map_deinit(&selection->event_indexes);
}

static struct error *refuse_filter(const struct selection *selection, const char *filter)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };

    for (size_t i = 0; i < MIN_OF(selection->events.len, ITEMS_NAMED); i++)
        buffer_printf(&list, "%s'%.*s'", i ? ", " : "", SLICE_ARGS(selection->events.items[i].name));
    wording_count_the_unnamed(&list, selection->events.len);
    return error_create(ERROR_FAILED, "no sample in '%s' is of the event '%s'; there are samples of %s",
                        selection->folder->state.folder, filter, buffer_string(&list));
}

struct error *selection_choose_events(struct selection *selection, const char *filter)
{
    bool has_choice = false;

    vector_for_each (event, &selection->events) {
        event->is_chosen = filter ? slice_is(event->name, filter) ||
                                        slice_is(perf_event_without_modifiers(event->name), filter)
                                  : event == selection->events.items;
        has_choice |= event->is_chosen;
    }
    return has_choice || !selection->events.len ? NULL : refuse_filter(selection, filter);
}
