#include "formats/perf/perf_stack.h"

enum {
    KEY_IS_JAVA = KEY_KIND_END,
    KEY_HAS_ADDRESS = KEY_KIND_END << 1,
};

struct chain_step {
    uint32_t len_to_finish;
    uint32_t node, depth;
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
    *stack = (struct perf_stack){ .namer.collector = collector, .scanner = scanner_fastest() };
}

void perf_stack_deinit(struct perf_stack *stack)
{
    perf_namer_deinit(&stack->namer);
    vector_deinit(&stack->lines);
    for (size_t i = 0; i < ARRAY_LEN(stack->threads); i++)
        vector_deinit(&stack->threads[i].memo.steps);
}

void perf_stack_start_chunk(struct perf_stack *stack, const struct perf_layout *layout)
{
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
    if (collector->options->keeps_timeline || collector->options->is_report)
        thread->task = collector_task(
            collector, (struct task){ header->pid, header->tid,
                                      header->comm.len ? collector_name(collector, header->comm) : NAME_NONE,
                                      thread->event.name });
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

/* Addresses vary far more than names, so a key holds one only if it is shown. */
static inline void set_key(struct perf_stack *stack, struct frame_line *line, struct slice after_address,
                           bool is_java)
{
    struct collector *collector = stack->namer.collector;
    uint32_t variant = KEY_PERF_FRAME | (is_java ? KEY_IS_JAVA : 0);

    if (UNLIKELY(collector->options->show_addresses) &&
        slice_starts_with(slice_trim(after_address), "[unknown]"))
        line->key = frame_key_make(slice_trim(line->text), variant | KEY_HAS_ADDRESS);
    else
        line->key = frame_key_make(after_address, variant);
    frame_cache_prefetch(&collector->cache, line->key);
}

static struct slice after_address(struct slice text)
{
    slice_take_while(&text, is_blank);
    slice_take_while(&text, is_hex);
    return text;
}

static __attribute__((noinline)) const struct frame_list *name_line(struct perf_stack *stack,
                                                                    const struct frame_line *line)
{
    struct slice text = line->text;
    struct perf_frame frame = { .source = SLICE("") };

    slice_take_while(&text, is_blank);
    frame.address = slice_take_while(&text, is_hex);
    perf_frame_split(&frame, text);
    perf_name_frame(&stack->namer, &frame, line->key.variant & KEY_IS_JAVA);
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
    for (size_t i = stack->lines.len; i-- > 0;)
        descend(stack, &stack->lines.items[i], &end);
    return end;
}

/* How many lines at the end of `chain` are those of the memo. */
static size_t count_shared_lines(const struct perf_stack *stack, const struct chain_memo *memo,
                                 struct slice chain)
{
    size_t low = 0, high = memo->steps.len;

    if (!high)
        return 0;

    size_t same = stack->scanner->common_suffix(slice_end(chain), slice_end(memo->text),
                                                MIN_OF(chain.len, memo->text.len));
    /* The line end before a line must be shared too, unless the line is the chain's first. */
    if (same == chain.len || *(slice_end(chain) - same - 1) == '\n')
        same++;
    while (low < high) {
        size_t middle = (low + high) / 2;

        if (memo->steps.items[middle].len_to_finish < same)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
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
    }
    return true;
}

size_t perf_stack_resolve_chain(struct perf_stack *stack, struct perf_thread *thread, struct slice chain,
                                struct stack_end *end)
{
    struct chain_memo *memo = &thread->memo;
    size_t shared = count_shared_lines(stack, memo, chain);
    struct chain_step from =
        shared ? memo->steps.items[shared - 1] : (struct chain_step){ .node = thread->root };

    if (!split_lines(stack, slice_head(chain, chain.len - from.len_to_finish), from.len_to_finish,
                     thread->is_java) ||
        shared + stack->lines.len > DEPTH_LIMIT)
        return 0;

    memo->text = chain;
    memo->steps.len = shared;
    vector_reserve(&memo->steps, shared + stack->lines.len);
    *end = (struct stack_end){ from.node, from.depth };
    for (size_t i = stack->lines.len; i-- > 0;) {
        const struct frame_line *line = &stack->lines.items[i];

        descend(stack, line, end);
        memo->steps.items[memo->steps.len++] =
            (struct chain_step){ line->len_to_finish, end->node, (uint32_t)end->depth };
    }
    return memo->steps.len;
}
