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
