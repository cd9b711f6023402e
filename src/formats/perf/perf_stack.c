#include "formats/perf/perf_stack.h"

#include "base/search.h"
#include "symbols/symbol_tidy.h"

enum {
    KEY_IS_JAVA = KEY_KIND_END,
    KEY_HAS_ADDRESS = KEY_KIND_END << 1,
    KEY_IS_BARE_NAME = KEY_KIND_END << 2,
    KEY_MODULE_KIND = KEY_KIND_END << 3, /* multiplied by an enum frame_kind */
    KEY_IS_INLINED = KEY_KIND_END << 6,
};

const char *const perf_field_hints[] = {
    [FIELD_PID] = "print them with perf script -F +pid",
    [FIELD_TID] = "print them with perf script -F +tid",
    [FIELD_CPU] = "record them with perf record --sample-cpu, and print them with perf script -F +cpu",
    [FIELD_TIME] = "record them with perf record -T, and print them with perf script -F +time",
    [FIELD_COMM] = "print them with perf script -F +comm",
};

void perf_stack_init(struct perf_stack *stack, struct collector *collector)
{
    const struct read_options *options = collector->options;

    *stack = (struct perf_stack){
        .namer.collector = collector,
        .scanner = scanner_fastest(),
        .marks_modules =
            options->mark_kernel || options->mark_jit || options->needs.frame_fields & FRAME_FIELD_CODE_KIND,
        .keeps_functions = perf_needs_only_functions(options),
    };
    caller_cache_init(&stack->callers, collector->cache.budget / 3);
}

void perf_stack_deinit(struct perf_stack *stack)
{
    perf_namer_deinit(&stack->namer);
    vector_deinit(&stack->lines);
    vector_deinit(&stack->frames);
    caller_cache_deinit(&stack->callers);
    for (size_t i = 0; i < ARRAY_LEN(stack->threads); i++)
        vector_deinit(&stack->threads[i].memo.steps);
}

void perf_stack_start_chunk(struct perf_stack *stack, const struct perf_layout *layout)
{
    uint64_t generation = stack->namer.collector->tree.generation;

    if (generation != stack->tree_generation)
        caller_cache_clear(&stack->callers);
    stack->tree_generation = generation;
    stack->layout = layout;
    stack->chunk_number++;
}

static void start_thread(struct perf_stack *stack, struct perf_thread *thread,
                         const struct perf_header *header)
{
    struct collector *collector = stack->namer.collector;
    bool is_current = thread->chunk_number == stack->chunk_number;
    bool is_java = slice_starts_with(header->comm, "java");

    if (!is_current || !slice_equal(thread->printed_event, header->event))
        thread->event = perf_name_event(&stack->namer, header->event);

    uint32_t root = collector_event_node(collector, thread->event.name);
    if (header->has_fields && !collector->options->no_comm)
        root = stack_tree_child(&collector->tree, root,
                                perf_name_root(&stack->namer, header->comm, header->pid, header->tid));
    if (!is_current || root != thread->root || is_java != thread->is_java)
        thread->memo.steps.len = thread->memo.text.len = 0;

    thread->chunk_number = stack->chunk_number;
    thread->comm = header->comm;
    thread->printed_event = header->event;
    thread->pid = header->pid;
    thread->tid = header->tid;
    thread->has_fields = header->has_fields;
    thread->is_java = is_java;
    thread->root = root;
    if (collector_keeps_labels(collector))
        thread->comm_label = collector_comm(collector, header->comm);
    if (collector->options->needs.timeline)
        thread->labels = collector_thread_labels(
            collector, (struct labels){ header->pid, header->tid, .thread_number = ID_UNKNOWN,
                                        thread->comm_label, thread->event.name });
    thread->is_wanted = thread->event.is_wanted &&
                        collector_admits_comm(collector, header->has_fields ? &header->comm : NULL);
}

struct perf_thread *perf_stack_thread(struct perf_stack *stack, const struct perf_header *header)
{
    struct perf_thread *thread = &stack->threads[(uint32_t)header->tid % ARRAY_LEN(stack->threads)];

    if (thread->chunk_number != stack->chunk_number || thread->tid != header->tid ||
        thread->pid != header->pid || thread->has_fields != header->has_fields ||
        !slice_equal(thread->comm, header->comm) || !slice_equal(thread->printed_event, header->event))
        start_thread(stack, thread, header);
    return thread;
}

/* Addresses and offsets vary far more than names, so a key holds them only if they are shown, if the line is
 * unusual, or if the module after the offset is needed. */
static ALWAYS_INLINE void set_key(struct perf_stack *stack, struct frame_line *line,
                                  struct slice after_address, bool is_java)
{
    struct collector *collector = stack->namer.collector;
    uint32_t variant = KEY_PERF_FRAME | (is_java ? KEY_IS_JAVA : 0);
    struct slice text = after_address, module;

    if (UNLIKELY(collector->options->show_addresses) && slice_starts_with(slice_trim(text), "[unknown]")) {
        text = slice_trim(line->text);
        variant |= KEY_HAS_ADDRESS;
    } else if (!stack->keeps_functions && perf_frame_cut_to_name(line->text, &text, &module) &&
               !slice_ends_with(text, "[unknown]")) {
        variant |= KEY_IS_BARE_NAME;
        if (UNLIKELY(stack->marks_modules))
            variant |= KEY_MODULE_KIND * perf_module_kind(collector->options, symbol_without_offset(module));
    } else {
        text = after_address;
    }
    line->key = frame_key_make(text, variant);
    frame_cache_prefetch(&collector->cache, line->key);
}

static struct slice after_address(struct slice text)
{
    slice_take_while(&text, is_blank);
    if (text.len >= LANE_COUNT)
        text = slice_skip(text, (size_t)__builtin_ctz(~lanes_mask(lanes_are_hex(lanes_load(text.data)))));
    slice_take_while(&text, is_hex);
    return text;
}

/* `next` starts with the line below. */
static void mark_if_inlined(struct frame_line *line, struct slice next)
{
    if (perf_frame_is_inlined_into(line->text, next))
        line->key = frame_key_make(line->key.text, line->key.variant | KEY_IS_INLINED);
}

static __attribute__((noinline)) const struct frame_list *name_line(struct perf_stack *stack,
                                                                    const struct frame_line *line)
{
    struct perf_frame frame = perf_frame_parse(line->text);
    struct frame details = { 0 };

    stack->namer.ids.len = 0;
    if (stack->keeps_functions) {
        details = perf_frame_details(&stack->namer, &frame, &frame, false);
        details.flags |= line->key.variant & KEY_IS_INLINED ? FRAME_IS_INLINED : 0;
    }
    perf_name_frame(&stack->namer, &frame, &details, line->key.variant & KEY_IS_JAVA);
    return frame_cache_add(&stack->namer.collector->cache, line->key, stack->namer.ids.items,
                           stack->namer.ids.len);
}

static inline void descend(struct perf_stack *stack, const struct frame_line *line, struct stack_end *end)
{
    struct collector *collector = stack->namer.collector;
    const struct frame_list *frames = frame_cache_find(&collector->cache, line->key);

    if (UNLIKELY(!frames))
        frames = name_line(stack, line);
    end->depth += frames->len;
    if (UNLIKELY(end->depth > DEPTH_LIMIT))
        return;
    for (uint32_t i = 0; i < frames->len; i++)
        end->node = stack_tree_child(&collector->tree, end->node, frames->ids[i]);
}

void perf_stack_push(struct perf_stack *stack, struct slice text)
{
    vector_push(&stack->lines, (struct frame_line){ .text = text });
}

struct stack_end perf_stack_resolve(struct perf_stack *stack, const struct perf_thread *thread)
{
    struct stack_end end = { thread->root, 0 };

    vector_for_each (line, &stack->lines)
        set_key(stack, line, after_address(line->text), thread->is_java);
    for (size_t i = 1; stack->keeps_functions && i < stack->lines.len; i++)
        mark_if_inlined(&stack->lines.items[i - 1], stack->lines.items[i].text);
    for (size_t i = stack->lines.len; i-- > 0;)
        descend(stack, &stack->lines.items[i], &end);
    return end;
}

/* How many lines at the end of `chain` are those of the memo. */
static size_t count_shared_lines(const struct perf_stack *stack, const struct chain_memo *memo,
                                 struct slice chain)
{
    if (!memo->steps.len)
        return 0;

    size_t same = stack->scanner->common_suffix(slice_end(chain), slice_end(memo->text),
                                                MIN_OF(chain.len, memo->text.len));
    /* The line end before a line must be shared too, unless the line is the chain's first. */
    if (same == chain.len || *(slice_end(chain) - same - 1) == '\n')
        same++;
    return search_count(i, memo->steps.len, memo->steps.items[i].len_to_finish < same);
}

static bool is_frame(const struct perf_stack *stack, struct slice text)
{
    struct perf_line line;

    perf_line_read(&line, text, stack->layout);
    return line.kind == PERF_LINE_FRAME && line.next == slice_end(text);
}

/* Hashes all lines before any is looked up, so that their cache misses overlap. */
static bool split_lines(struct perf_stack *stack, struct slice text, size_t len_after, bool is_java)
{
    stack->lines.len = 0;
    while (text.len) {
        vector_reserve(&stack->lines, stack->lines.len + 1);

        struct frame_line *line = &stack->lines.items[stack->lines.len++];
        line->len_to_finish = (uint32_t)(text.len + len_after);
        line->text = slice_trim_end(slice_take_until(&text, '\n'));
        if (UNLIKELY(stack->lines.len > DEPTH_LIMIT))
            return false;
        /* A line that does not end in its module may go on with a header. */
        if (LIKELY(perf_line_is_strict_frame(line->text) &&
                   (slice_last(line->text) == ')' || !slice_find_byte(line->text, ')'))))
            set_key(stack, line, slice_skip(line->text, PERF_ADDRESS_SPAN), is_java);
        else if (is_frame(stack, line->text))
            set_key(stack, line, after_address(line->text), is_java);
        else
            return false;
        if (UNLIKELY(stack->keeps_functions))
            mark_if_inlined(line, (struct slice){ text.data, text.len + len_after });
    }
    return true;
}

static struct chain_step last_step(const struct perf_thread *thread)
{
    return thread->memo.steps.len ? *vector_last(&thread->memo.steps)
                                  : (struct chain_step){ .node = thread->root };
}

/* Reads the lines of the memo's text that have no step yet. */
static bool add_steps(struct perf_stack *stack, struct perf_thread *thread, struct stack_end *end)
{
    struct chain_memo *memo = &thread->memo;
    struct chain_step from = last_step(thread);

    if (!split_lines(stack, slice_head(memo->text, memo->text.len - from.len_to_finish), from.len_to_finish,
                     thread->is_java) ||
        memo->steps.len + stack->lines.len > DEPTH_LIMIT)
        return false;
    vector_reserve(&memo->steps, memo->steps.len + stack->lines.len);
    vector_for_each (line, &stack->lines)
        frame_cache_prefetch_list(&stack->namer.collector->cache, line->key);
    *end = (struct stack_end){ from.node, from.depth };
    for (size_t i = stack->lines.len; i-- > 0;) {
        const struct frame_line *line = &stack->lines.items[i];

        descend(stack, line, end);
        memo->steps.items[memo->steps.len++] =
            (struct chain_step){ line->len_to_finish, end->node, (uint32_t)end->depth };
    }
    return true;
}

size_t perf_stack_resolve_chain(struct perf_stack *stack, struct perf_thread *thread, struct slice chain,
                                struct stack_end *end)
{
    struct chain_memo *memo = &thread->memo;
    struct slice callers = chain;
    struct caller_key key = { 0 };
    bool is_new = false;

    memo->steps.len = count_shared_lines(stack, memo, chain);
    memo->text = chain;
    slice_take_until(&callers, '\n');
    if (caller_cache_is_of_use(&stack->callers,
                               callers.len - MIN_OF(callers.len, last_step(thread).len_to_finish))) {
        key = caller_key_make(callers, thread->root, thread->is_java);
        is_new = !caller_cache_find(&stack->callers, key, &memo->steps);
    }
    if (!add_steps(stack, thread, end))
        return 0;
    if (is_new)
        caller_cache_add(&stack->callers, key, memo->steps.items, memo->steps.len - 1);
    return memo->steps.len;
}
