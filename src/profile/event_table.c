#include "profile/event_table.h"

void event_table_deinit(struct event_table *table)
{
    vector_deinit(&table->events);
    id_map_deinit(&table->indexes);
}

struct event *event_table_find(struct event_table *table, uint32_t name, struct position position)
{
    uint32_t index = id_map_intern(&table->indexes, name, (uint32_t)table->events.len + 1);

    if (index > table->events.len)
        vector_push(&table->events, (struct event){ .name = name, .first = position });
    return &table->events.items[index - 1];
}

static int compare_first(const void *left, const void *right)
{
    struct position a = ((const struct event *)left)->first, b = ((const struct event *)right)->first;

    return a.input != b.input ? ORDER_OF(a.input, b.input) : ORDER_OF(a.offset, b.offset);
}

bool event_table_merge(struct event_table *table, const struct event_table *from)
{
    bool fits = true;

    vector_for_each (more, &from->events) {
        size_t known = table->events.len;
        struct event *event = event_table_get(table, more->name, more->first);

        event->is_secondary = more->is_secondary && (event->is_secondary || table->events.len > known);
        if (compare_first(more, event) < 0)
            event->first = more->first;
        fits &= !__builtin_add_overflow(event->seen, more->seen, &event->seen);
        event->is_chosen |= more->is_chosen;
        unit_set_merge(&event->units, &more->units);
        if (more->refusal)
            event_refuse(event, more->refusal);
        fits &= !(__builtin_add_overflow(event->weight, more->weight, &event->weight) ||
                  __builtin_add_overflow(event->weight_before, more->weight_before, &event->weight_before));
    }
    return fits;
}

void event_table_sort(struct event_table *table)
{
    vector_sort(&table->events, compare_first);
    id_map_clear(&table->indexes);
    for (uint32_t i = 0; i < table->events.len; i++)
        id_map_intern(&table->indexes, table->events.items[i].name, i + 1);
}
