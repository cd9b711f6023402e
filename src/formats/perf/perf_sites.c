#include "formats/perf/perf_sites.h"

#include "profile/detailed_name.h"

static struct slice address_of(const struct frame_line *line)
{
    struct slice text = slice_trim_start(line->text);

    return slice_take_while(&text, is_hex);
}

static bool is_kernel_address(struct slice address)
{
    return address.len == 16 && slice_starts_with(address, "ff");
}

/* Whether the next line is the function into which this one was inlined. */
static bool is_inlined_into_next(const struct perf_stack *stack, size_t index)
{
    const struct frame_line *line = &stack->lines.items[index];

    return index + 1 < stack->lines.len && slice_ends_with(line->text, " (inlined)") &&
           slice_equal(address_of(line), address_of(line + 1));
}

static uint32_t name_site(struct perf_stack *stack, size_t first, size_t end, unsigned flags)
{
    struct collector *collector = stack->namer.collector;
    const struct frame_line *lines = stack->lines.items;
    struct frame_key key =
        frame_key_make(slice_between(lines[first].text.data, slice_end(lines[end - 1].text)),
                       KEY_PERF_SITE + KEY_KIND_END * flags);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);
    struct buffer *name = &stack->namer.name;

    if (known)
        return known->ids[0];
    name->len = 0;
    buffer_append_string(name, SITE_PREFIX);
    buffer_append_byte(name, (char)('0' + flags));
    for (size_t i = first; i < end; i++) {
        struct slice text = lines[i].text;

        buffer_append_byte(name, '\n');
        buffer_append(name, slice_trim(slice_take_until(&text, '\n')));
        buffer_append_byte(name, '\n');
        buffer_append(name, text);
    }

    uint32_t id = name_table_intern(collector->names, buffer_slice(name));
    frame_cache_add(&collector->cache, key, &id, 1);
    return id;
}

struct stack_end perf_sites_resolve(struct perf_stack *stack, const struct perf_thread *thread)
{
    struct collector *collector = stack->namer.collector;
    struct stack_end result = { thread->root, stack->lines.len };
    id_vector *sites = &stack->namer.ids;
    bool was_in_kernel = false;

    sites->len = 0;
    for (size_t first = 0, end = 0; first < stack->lines.len; first = end) {
        bool is_in_kernel = is_kernel_address(address_of(&stack->lines.items[first]));
        /* Where the kernel was entered, the program was stopped and made no call. */
        bool is_caller = first && is_in_kernel == was_in_kernel;

        while (is_inlined_into_next(stack, end++))
            continue;
        vector_push(sites,
                    name_site(stack, first, end,
                              (thread->is_java ? SITE_IS_JAVA : 0) | (is_caller ? SITE_IS_CALLER : 0)));
        was_in_kernel = is_in_kernel;
        if (collector->options->needs_only_leaves)
            break;
    }
    for (size_t i = sites->len; i-- > 0;)
        result.node = stack_tree_child(&collector->tree, result.node, sites->items[i]);
    return result;
}
