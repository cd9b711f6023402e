#include "store/folder.h"

#include <pthread.h>

#include "base/hash.h"
#include "base/limits.h"
#include "engine/worker_pool.h"
#include "store/scan.h"

#define COMM_KEY "comm"

struct visiting {
    const struct selection *selection;
    const struct visit *visit;
    struct shape shape;
    struct scan scan;
    atomic_uint next_thread;
    atomic_bool has_stacks;
    /* What the packs have, for messages: the keys of labels, and the values for each condition on one. */
    struct name_table *label_keys;
    VECTOR(struct name_table *) label_values;

    pthread_mutex_t lock; /* guards the error */
    struct error *error;
};

struct visitor {
    struct visiting *visiting;
    unsigned thread;
    bool has_seen_tree;
};

static struct slice label_value(const struct name_table *names, struct labels labels, struct slice key)
{
    for (uint32_t id = labels.others; id; id = label_get(names, id).earlier) {
        if (slice_equal(name_table_get(names, label_get(names, id).key), key))
            return name_table_get(names, label_get(names, id).value);
    }
    return name_table_get(names, slice_is(key, COMM_KEY) ? labels.comm : NAME_NONE);
}

static bool admits(void *context, const struct name_table *names, struct labels labels)
{
    struct visiting *visiting = context;
    const struct shape *own = visiting->visit->shape;
    bool is_admitted = true;

    if (labels.comm)
        name_table_intern(visiting->label_keys, SLICE(COMM_KEY));
    for (uint32_t id = labels.others; id; id = label_get(names, id).earlier)
        name_table_intern(visiting->label_keys, name_table_get(names, label_get(names, id).key));
    for (size_t i = 0; i < visiting->selection->on_labels.len; i++) {
        const struct condition *condition = &visiting->selection->on_labels.items[i];
        struct slice value = label_value(names, labels, condition->key);
        bool is_ordering = condition->if_below != condition->if_above;

        name_table_intern(visiting->label_values.items[i], value);
        /* A label that is missing equals the empty text, but lies neither below nor above any other. */
        is_admitted &= (value.len || !is_ordering) && condition_holds(condition, value);
    }
    return is_admitted && (!own->admits || own->admits(own->context, names, labels));
}

static struct error *take(void *context, const struct scan_item *item, const struct file_stacks *stacks)
{
    struct visitor *visitor = context;
    const struct selection *selection = visitor->visiting->selection;
    const struct visit *visit = visitor->visiting->visit;

    visitor->has_seen_tree &= stacks->has_last_tree;
    vector_for_each (event, &stacks->record->events) {
        uint32_t index = id_map_get(&selection->event_indexes, hash_slice(event->label));
        struct record_stack *own = stacks->record->stacks.items + event->first;

        if (!index || !selection->events.items[index - 1].is_chosen || !event->len)
            continue;
        for (size_t i = 0; visit->weighs_samples && i < event->len; i++)
            own[i].weight = own[i].samples;
        visit->take(
            visit->context,
            &(struct visited){ visitor->thread, item->index, index - 1,
                               visit->weighs_samples ? (struct unit_set){ UNIT_OF_SAMPLES } : event->units,
                               stacks->tree, !visitor->has_seen_tree, own, event->len });
        if (!visitor->has_seen_tree)
            visitor->visiting->has_stacks = visitor->has_seen_tree = true;
    }
    return NULL;
}

static void work(void *context)
{
    struct visiting *visiting = context;
    struct visitor visitor = { visiting, visiting->next_thread++ };
    CLEANUP(scanner_deinit)
    struct scanner scanner = { &visiting->shape, visiting->visit->names, take, &visitor };
    struct error *error = NULL;

    while (scanner_next(&scanner, &visiting->scan, &error))
        continue;
    pthread_mutex_lock(&visiting->lock);
    error_keep_first(&visiting->error, error);
    pthread_mutex_unlock(&visiting->lock);
}

static void describe_texts(struct buffer *out, const struct name_table *texts)
{
    VECTOR(struct slice) values = { 0 };

    for (uint32_t id = 1; id < name_table_count(texts); id++)
        vector_push(&values, name_table_get(texts, id));
    values_describe(out, values.items, values.len);
    vector_deinit(&values);
}

static struct error *check_key(const struct visiting *visiting, struct slice name)
{
    const struct state *state = &visiting->selection->folder->state;
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    size_t key;

    for (uint32_t id = 1; id < name_table_count(visiting->label_keys); id++) {
        if (slice_equal(name_table_get(visiting->label_keys, id), name))
            return NULL;
    }
    if (keys_find(&state->facts.layout, name, &key))
        return NULL;
    keys_describe(&list, &state->facts.layout);
    if (name_table_count(visiting->label_keys) > 1) {
        buffer_append_string(&list, ", and those of labels: ");
        describe_texts(&list, visiting->label_keys);
    }
    return error_create(ERROR_USAGE, "'%s' has no key '%.*s'; its keys are %s%s", state->folder,
                        SLICE_ARGS(name), buffer_string(&list),
                        *state->facts.layout.pattern ? ""
                                                     : "; name the parts of the paths with batch --layout");
}

static struct error *refuse_label_conditions(const struct visiting *visiting)
{
    const struct selection *selection = visiting->selection;
    CLEANUP(buffer_deinit) struct buffer texts = { 0 };
    CLEANUP(buffer_deinit) struct buffer values = { 0 };

    for (size_t i = 0; i < selection->on_labels.len; i++) {
        buffer_printf(&texts, "%s'%s'", i ? " with " : "", selection->on_labels.items[i].text);
        buffer_printf(&values, "; the values of %.*s are ", SLICE_ARGS(selection->on_labels.items[i].key));
        describe_texts(&values, visiting->label_values.items[i]);
    }
    return error_create(ERROR_FAILED, "%s selects no sample in '%s'%s", buffer_string(&texts),
                        selection->folder->state.folder, buffer_string(&values));
}

static struct error *check_keys(const struct visiting *visiting)
{
    const condition_vector *conditions = &visiting->selection->on_labels;
    const string_vector *keys = visiting->visit->keys;
    struct error *error = conditions_check(conditions);

    vector_for_each (condition, conditions)
        error_keep_first(&error, check_key(visiting, condition->key));
    for (size_t i = 0; keys && i < keys->len; i++)
        error_keep_first(&error, check_key(visiting, slice_from_string(keys->items[i])));
    return !error && conditions->len && !visiting->has_stacks ? refuse_label_conditions(visiting) : error;
}

static struct error *check_sums(const struct selection *selection, bool weighs_samples)
{
    uint64_t total = 0;

    vector_for_each (event, &selection->events) {
        if (event->is_chosen &&
            (event->overflows ||
             __builtin_add_overflow(total, weighs_samples ? event->samples : event->weight, &total)))
            return error_create(ERROR_FAILED, "in '%s', the " WEIGHT_LIMIT_MESSAGE,
                                selection->folder->state.folder);
    }
    return NULL;
}

struct error *selection_visit(const struct selection *selection, const struct visit *visit)
{
    struct error *error = check_sums(selection, visit->weighs_samples);
    if (error)
        return error;

    struct visiting visiting = { selection, visit, *visit->shape, .label_keys = name_table_create(),
                                 .lock = PTHREAD_MUTEX_INITIALIZER };
    if (selection->on_labels.len || (visit->keys && visit->keys->len)) {
        visiting.shape.admits = admits;
        visiting.shape.context = &visiting;
    }
    for (size_t i = 0; i < selection->on_labels.len; i++)
        vector_push(&visiting.label_values, name_table_create());
    for (size_t i = 0; i < selection->files.len; i++) {
        if (!selection->files.items[i]->loss)
            scan_add(&visiting.scan, selection->files.items[i], i);
    }

    size_t packs = scan_start(&visiting.scan);
    if (packs)
        error = worker_pool_run(
            &(struct pool_task){ (unsigned)MIN_OF(visit->threads, packs), work, .context = &visiting });
    error_keep_first(&error, visiting.error);
    if (!error)
        error = check_keys(&visiting);
    scan_deinit(&visiting.scan);
    name_table_destroy(visiting.label_keys);
    vector_for_each (values, &visiting.label_values)
        name_table_destroy(*values);
    vector_deinit(&visiting.label_values);
    return error;
}
