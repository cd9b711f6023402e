#include "output/explorer/explorer_verdict.h"

#include "output/verdict/verdict_words.h"

static json_t *take_words(const struct verdict_page *page)
{
    json_t *words = json_from_slice(buffer_slice(page->out));

    page->out->len = 0;
    return words;
}

static json_t *describe_rows(const struct verdict_page *page)
{
    verdict_row_vector rows = { 0 };
    json_t *list = memory_checked(json_array());

    verdict_list_rows(page->result->verdict, &rows);
    vector_for_each (row, &rows) {
        json_t *cells = memory_checked(json_object());

        for (enum verdict_cell cell = 0; cell < CELL_COUNT; cell++) {
            verdict_append_cell(page, *row, cell);
            json_object_set_new(cells, verdict_headings[cell], take_words(page));
        }
        json_array_append_new(list, cells);
    }
    vector_deinit(&rows);
    return list;
}

static json_t *list_found(const struct verdict *verdict)
{
    if (verdict->basis == BASIS_NONE)
        return json_null();

    json_t *names = memory_checked(json_array());
    vector_for_each (function, &verdict->functions) {
        if (change_real_size(&function->own) != 0 || change_real_size(&function->total) != 0)
            json_array_append_new(names, json_from_slice(name_table_get(verdict->names, function->name)));
    }
    return names;
}

json_t *explorer_verdict_describe(const struct verdict_result *result)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct verdict_page page = { result, &text, buffer_append };
    json_t *rows = describe_rows(&page);

    verdict_append_headline(&page);

    json_t *headline = take_words(&page);
    verdict_append_remarks(&page, "");
    return json_pack("{ss so so so so}", "conclusion", conclusion_name(result->verdict->conclusion),
                     "headline", headline, "remarks", take_words(&page), "rows", rows, "found",
                     list_found(result->verdict));
}
