#include "output/trend/trend_result.h"

#include "base/wording.h"

static int compare_cells(const void *left, const void *right, void *cells)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = ORDER_OF(((const struct cell *)cells)[a].time, ((const struct cell *)cells)[b].time);

    return order ? order : ORDER_OF(a, b);
}

id_vector trend_result_list_series(const struct trend_result *result)
{
    const struct grid *grid = result->trend->grid;
    id_vector cells = { 0 };

    for (uint32_t i = 0; result->focused.len && i < grid->cells.len; i++) {
        if (grid->cells.items[i].weight)
            vector_push(&cells, i);
    }
    if (cells.len)
        qsort_r(cells.items, cells.len, sizeof(*cells.items), compare_cells, grid->cells.items);
    return cells;
}

void trend_append_share(struct buffer *out, double percent)
{
    buffer_printf(out, "%.*f%%", percent > 0 && percent < 0.1 ? 3 : 2, percent);
}

void trend_append_places(struct buffer *out, const struct trend_result *result,
                         const struct trend_change *change)
{
    const struct grid *grid = result->trend->grid;
    const id_vector *places = &change->finding.places;

    if (places->len == grid->places.len && places->len > 1) {
        buffer_printf(out, "all %zu", places->len);
        return;
    }
    for (size_t i = 0; i < MIN_OF(places->len, ITEMS_NAMED); i++) {
        buffer_append_string(out, i ? ", " : "");
        buffer_append(out, grid->places.items[places->items[i]]);
    }
    wording_count_the_unnamed(out, places->len);
}

void trend_append_sentence(struct buffer *out, const struct trend_result *result,
                           const struct trend_change *change)
{
    const struct grid *grid = result->trend->grid;
    struct course course = change->finding.course;

    buffer_append(out, name_table_get(result->trend->names, change->name));
    buffer_append_string(out, change->after > change->before ? " rose from " : " fell from ");
    trend_append_share(out, change->before);
    buffer_append_string(out, " to ");
    trend_append_share(out, change->after);
    buffer_printf(out, " since %.*s", SLICE_ARGS(grid->times.items[course.first]));
    if (course.last != course.first)
        buffer_printf(out, ", gradually until %.*s", SLICE_ARGS(grid->times.items[course.last]));
    if (result->by) {
        buffer_append_string(out, ", on ");
        trend_append_places(out, result, change);
    }
    buffer_append_byte(out, '.');
}

void trend_append_focus(struct buffer *out, const struct trend_result *result)
{
    for (size_t i = 0; i < MIN_OF(result->focused.len, ITEMS_NAMED); i++) {
        buffer_append_string(out, i ? " + " : "");
        buffer_append(out, name_table_get(result->trend->names, result->focused.items[i]));
    }
    wording_count_the_unnamed(out, result->focused.len);
}
