#include "analysis/sites.h"

#include "analysis/site_namer.h"
#include "profile/detailed_name.h"

/* The frames of a site, in the namer's ids. */
struct expansion {
    bool is_site;
    uint32_t first, len;
};

struct resolver {
    const struct read_options *options;
    const struct debug_paths *paths;
    struct site_list list;
    struct site_namer namer;
    struct expansion *expansions; /* by name */
    place_vector places;
    problem_vector *problems;
};

static bool needs_look_up(const struct read_options *options, const struct site *site)
{
    return (options->adds_inlined && site->frame_count == 1) ||
           ((options->show_source_lines || options->ranks_lines) && !site->has_source);
}

/* Whether the user could supply debug information for it. */
static bool is_binary(struct slice module)
{
    return slice_starts_with(module, "[kernel.") ||
           (slice_first(module) != '[' && !slice_starts_with(module, "//") &&
            !slice_ends_with(module, ".map") && !slice_find(module, ".ko") && slice_find_byte(module, '/'));
}

static void open_module(struct resolver *resolver, struct module *module, size_t first, size_t end)
{
    struct slice path = resolver->list.sites.items[first].module;
    bool is_needed = false;

    for (size_t i = first; i < end; i++)
        is_needed |= needs_look_up(resolver->options, &resolver->list.sites.items[i]);
    if (!is_needed)
        return;
    if (is_binary(path)) {
        CLEANUP(memory_release) char *string = memory_copy_string(path);

        module_init(module, resolver->paths, string, &resolver->list.addresses.items[first], end - first);
    }
    if (module->state != MODULE_READY && (is_binary(path) || (!path.len && end == resolver->list.sites.len)))
        vector_push(resolver->problems, (struct module_problem){ path, module->state });
}

static void resolve_module(struct resolver *resolver, size_t first, size_t end)
{
    CLEANUP(module_deinit) struct module module = { 0 };

    open_module(resolver, &module, first, end);
    for (size_t i = first; i < end; i++) {
        const struct site *site = &resolver->list.sites.items[i];
        size_t ids_before = resolver->namer.ids.len;
        uint64_t address = 0;

        resolver->places.len = 0;
        /* A return address belongs to whatever follows the call. */
        if (needs_look_up(resolver->options, site) &&
            module_locate(&module, &resolver->list.addresses.items[i], &address))
            line_index_find(module.lines, address - ((site->flags & SITE_IS_CALLER) != 0),
                            resolver->options->adds_inlined || site->frame_count > 1, &resolver->places);
        memory_check_errno();
        site_namer_add(&resolver->namer, &resolver->list, i, &resolver->places);
        resolver->expansions[site->name] =
            (struct expansion){ true, (uint32_t)ids_before,
                                (uint32_t)(resolver->namer.ids.len - ids_before) };
    }
}

static void rebuild_tree(struct profile *profile, const struct resolver *resolver)
{
    const struct stack_tree *old = &profile->tree;
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(old->nodes.len, sizeof(*places));
    CLEANUP(memory_release) uint32_t *leaves = memory_zeroed(old->nodes.len, sizeof(*leaves));
    uint32_t unknown = name_table_intern(profile->names, SLICE("[unknown]"));
    struct stack_tree tree;

    stack_tree_init(&tree);
    for (uint32_t i = 1; i < old->nodes.len; i++) {
        struct stack_node node = old->nodes.items[i];
        struct expansion expansion = resolver->expansions[node.frame];
        uint32_t place = places[node.parent];

        if (!expansion.is_site)
            place = stack_tree_child(&tree, place, node.frame);
        for (uint32_t j = 0; j < expansion.len; j++)
            place = stack_tree_child(&tree, place, resolver->namer.ids.items[expansion.first + j]);
        places[i] = leaves[i] = place;
        if (node.tally && tree.nodes.items[place].parent == STACK_ROOT)
            leaves[i] = stack_tree_child(&tree, place, unknown);
        if (node.tally)
            stack_tree_add(&tree, leaves[i], *stack_tree_tally(old, i));
    }
    profile_replace_tree(profile, tree, leaves);
}

void sites_resolve(struct profile *profile, const struct read_options *options,
                   const struct debug_paths *paths, problem_vector *problems)
{
    struct resolver resolver = {
        .options = options,
        .paths = paths,
        .expansions = memory_zeroed(name_table_count(profile->names), sizeof(struct expansion)),
        .problems = problems,
    };

    site_list_init(&resolver.list, profile);
    site_namer_init(&resolver.namer, options, profile->names);
    for (size_t first = 0, end = 0; first < resolver.list.sites.len; first = end) {
        const struct site *sites = resolver.list.sites.items;

        while (end < resolver.list.sites.len && slice_equal(sites[end].module, sites[first].module))
            end++;
        resolve_module(&resolver, first, end);
    }
    if (resolver.list.sites.len)
        rebuild_tree(profile, &resolver);
    site_namer_deinit(&resolver.namer);
    site_list_deinit(&resolver.list);
    vector_deinit(&resolver.places);
    free(resolver.expansions);
}
