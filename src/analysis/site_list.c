#include "analysis/site_list.h"

#include "formats/perf/perf_line.h"
#include "formats/symbol_tidy.h"
#include "profile/detailed_name.h"

static void add_site(struct site_list *list, uint32_t name, struct slice text)
{
    struct site site = { name, (unsigned)(text.data[0] - '0'), list->frames.len };

    for (slice_take_until(&text, '\n'); text.len; site.frame_count++) {
        struct slice line = slice_take_until(&text, '\n'), source = slice_take_until(&text, '\n');
        struct perf_frame frame = { .address = slice_take_while(&line, is_hex),
                                    .source = perf_line_source(source) };

        perf_frame_split(&frame, line);
        site.has_source |= source.len > 0;
        site.module = slice_is(frame.module, "inlined") ? SLICE("") : frame.module;
        vector_push(&list->frames, frame);
    }
    vector_push(&list->sites, site);
}

static int compare_modules(const void *left, const void *right)
{
    return slice_compare(((const struct site *)left)->module, ((const struct site *)right)->module);
}

/* In a site, something that is no digit follows each number. */
static struct printed_address printed_address(const struct perf_frame *frame)
{
    struct slice symbol = symbol_without_offset(frame->symbol);
    bool has_offset = symbol.len < frame->symbol.len;

    return (struct printed_address){
        .address = strtoull(frame->address.data, NULL, 16),
        .symbol = slice_is(symbol, "[unknown]") ? SLICE("") : symbol,
        .has_offset = has_offset,
        .offset = has_offset ? strtoull(slice_end(symbol) + 1, NULL, 16) : 0,
    };
}

void site_list_init(struct site_list *list, const struct profile *profile)
{
    CLEANUP(memory_release) bool *is_listed = memory_zeroed(name_table_count(profile->names), sizeof(bool));
    CLEANUP(memory_release) bool *is_chosen = memory_zeroed(profile->tree.nodes.len, sizeof(bool));

    *list = (struct site_list){ 0 };
    for (uint32_t i = 1; i < profile->tree.nodes.len; i++) {
        struct stack_node node = profile->tree.nodes.items[i];
        struct slice name = name_table_get(profile->names, node.frame);

        is_chosen[i] =
            node.parent == STACK_ROOT ? profile_has_chosen(profile, node.frame) : is_chosen[node.parent];
        if (is_chosen[i] && !is_listed[node.frame] && slice_cut_prefix(&name, SITE_PREFIX))
            add_site(list, node.frame, name);
        is_listed[node.frame] |= is_chosen[i];
    }
    vector_sort(&list->sites, compare_modules);
    vector_for_each (site, &list->sites)
        vector_push(&list->addresses,
                    printed_address(&list->frames.items[site->first_frame + site->frame_count - 1]));
}

void site_list_deinit(struct site_list *list)
{
    vector_deinit(&list->sites);
    vector_deinit(&list->addresses);
    vector_deinit(&list->frames);
}
