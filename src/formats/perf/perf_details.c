#include "formats/perf/perf_details.h"

/* The top byte of the address, which is all that perf_is_return_address() looks at. */
static uint64_t top_of_address(const struct frame_line *line)
{
    struct slice address = perf_frame_printed_address(line->text);

    return address.len == 16 && slice_starts_with(address, "ff") ? UINT64_MAX : 0;
}

/* Whether the next line is the function into which this one was inlined. */
static bool is_inlined_into_next(const struct perf_stack *stack, size_t index)
{
    const struct frame_line *line = &stack->lines.items[index];

    return index + 1 < stack->lines.len && perf_frame_is_inlined_into(line->text, line[1].text);
}

static struct perf_frame frame_of(const struct frame_line *line)
{
    struct slice text = line->text;

    return perf_frame_parse(slice_take_until(&text, '\n'));
}

/* The line that perf prints below the frame's, or nothing. */
static struct slice source_line_of(const struct frame_line *line)
{
    struct slice text = line->text;

    slice_take_until(&text, '\n');
    return text;
}

/* Names the lines of one address: inlined calls from the innermost on, and last the function that holds them.
 */
static void name_address(struct perf_namer *namer, const struct frame_line *lines, size_t count,
                         bool is_return_address, bool is_java)
{
    const struct read_options *options = namer->collector->options;
    const struct frame_line *holder_line = &lines[count - 1];
    struct perf_frame holder = frame_of(holder_line);
    size_t shown = options->follows_symbols && !options->adds_inlined ? 1 : MIN_OF(count, UINT16_MAX);
    bool has_source = false;

    for (size_t i = 0; i < count; i++)
        has_source |= source_line_of(&lines[i]).len > 0;
    namer->ids.len = 0;
    for (size_t depth = 0; depth < shown; depth++) {
        const struct frame_line *line = holder_line - depth;
        struct perf_frame frame = frame_of(line);
        struct frame details =
            perf_frame_details(namer, depth ? &frame : &holder, &holder, is_return_address);

        details.code.depth = (uint16_t)depth;
        details.code.frame_count = (uint16_t)shown;
        details.flags |= depth ? FRAME_IS_INLINED : 0;
        if (has_source) {
            frame_set_source(namer->collector->names, &details,
                             perf_line_source(source_line_of(depth + 1 == shown ? lines : line)));
            details.flags |= FRAME_HAS_FINAL_SOURCE;
        }
        perf_name_frame(namer, &frame, &details, is_java);
    }
}

static const struct frame_list *find_address(struct perf_stack *stack, size_t first, size_t end, bool is_java)
{
    struct collector *collector = stack->namer.collector;
    const struct frame_line *lines = stack->lines.items;
    bool is_return_address =
        first && perf_is_return_address(top_of_address(&lines[first]), top_of_address(&lines[first - 1]));
    struct frame_key key =
        frame_key_make(slice_between(lines[first].text.data, slice_end(lines[end - 1].text)),
                       KEY_PERF_DETAILS + KEY_KIND_END * (is_java + 2 * is_return_address));
    const struct frame_list *known = frame_cache_find(&collector->cache, key);

    if (known)
        return known;
    name_address(&stack->namer, &lines[first], end - first, is_return_address, is_java);
    return frame_cache_add(&collector->cache, key, stack->namer.ids.items, stack->namer.ids.len);
}

static struct stack_end resolve_below(struct perf_stack *stack, const struct perf_thread *thread,
                                      uint32_t caller)
{
    struct collector *collector = stack->namer.collector;
    struct stack_end result = { caller, stack->lines.len };

    stack->frames.len = 0;
    for (size_t first = 0, end = 0; first < stack->lines.len; first = end) {
        while (is_inlined_into_next(stack, end++))
            continue;

        const struct frame_list *frames = find_address(stack, first, end, thread->is_java);
        for (size_t i = frames->len; i-- > 0;)
            vector_push(&stack->frames, frames->ids[i]);
        if (collector->options->needs.only_leaves && stack->frames.len)
            break;
    }
    for (size_t i = stack->frames.len; i-- > 0;)
        result.node = stack_tree_child(&collector->tree, result.node, stack->frames.items[i]);
    return result;
}

struct stack_end perf_details_resolve(struct perf_stack *stack, const struct perf_thread *thread)
{
    return resolve_below(stack, thread, thread->root);
}

uint32_t perf_details_resolve_leaf(struct perf_stack *stack, const struct perf_thread *thread)
{
    const struct chain_memo *memo = &thread->memo;
    struct slice rest = stack->chain;

    stack->lines.len = 0;
    do
        perf_stack_push(stack, slice_trim_end(slice_take_until(&rest, '\n')));
    while (rest.len && slice_ends_with(vector_last(&stack->lines)->text, " (inlined)"));
    if (stack->known_callers != STACK_NONE)
        return resolve_below(stack, thread, stack->known_callers).node;

    size_t callers = memo->steps.len - stack->lines.len;
    return resolve_below(stack, thread, callers ? memo->steps.items[callers - 1].node : thread->root).node;
}
