#include "formats/collector.h"

#include "base/buffer.h"

void collector_init(struct collector *collector, const struct read_options *options, struct name_table *names,
                    size_t cache_budget)
{
    *collector = (struct collector){ .options = options, .names = names };
    frame_cache_init(&collector->cache, cache_budget);
    stack_tree_init(&collector->tree);
}

void collector_deinit(struct collector *collector)
{
    frame_cache_deinit(&collector->cache);
    stack_tree_deinit(&collector->tree);
    findings_deinit(&collector->findings);
}

static bool refuse_filter(struct collector *collector, enum sample_field field, const char *const *hints)
{
    static const char *const needs[] = {
        [FIELD_PID] = "--only-pid needs process ids",    [FIELD_TID] = "--only-tid needs thread ids",
        [FIELD_CPU] = "--only-cpu needs CPU numbers",    [FIELD_TIME] = "--time needs timestamps",
        [FIELD_COMM] = "--only-comm needs thread names",
    };

    if (!collector->findings.refusal)
        collector->findings.refusal = error_create(ERROR_FAILED, "%s; %s", needs[field], hints[field]);
    return false;
}

bool collector_admits(struct collector *collector, const struct sample *sample, uint64_t origin,
                      const char *const *hints)
{
    const struct sample_filter *filter = &collector->options->filter;

    if (!sample_filter_is_active(filter))
        return true;

    enum sample_field missing = sample_filter_lacks(filter, sample);
    return missing == FIELD_NONE ? sample_filter_admits(filter, sample, origin)
                                 : refuse_filter(collector, missing, hints);
}

bool collector_admits_comm(struct collector *collector, const struct slice *comm, const char *const *hints)
{
    const regex_vector *patterns = &collector->options->filter.comms;

    if (!patterns->len)
        return true;
    if (!comm)
        return refuse_filter(collector, FIELD_COMM, hints);

    struct frame_key key = frame_key_make(*comm, KEY_COMM_VERDICT);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);
    if (!known) {
        uint32_t verdict = regex_vector_matches(patterns, *comm);

        known = frame_cache_add(&collector->cache, key, &verdict, 1);
    }
    return known->ids[0];
}

static uint32_t intern_without_semicolons(struct name_table *names, struct slice name)
{
    if (!slice_find_byte(name, ';'))
        return name_table_intern(names, name);

    CLEANUP(buffer_deinit) struct buffer copy = { 0 };
    buffer_append(&copy, name);
    for (size_t i = 0; i < copy.len; i++) {
        if (copy.data[i] == ';')
            copy.data[i] = ':';
    }
    return name_table_intern(names, buffer_slice(&copy));
}

uint32_t collector_name(struct collector *collector, struct slice name)
{
    struct frame_key key = frame_key_make(name, KEY_NAME);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);

    if (known)
        return known->ids[0];

    uint32_t id = intern_without_semicolons(collector->names, name);
    frame_cache_add(&collector->cache, key, &id, 1);
    return id;
}
