#include "formats/perf/perf_stack.h"

#include "base/search.h"
#include "symbols/symbol_tidy.h"

/* The variants of a fingerprint. */
enum {
    KEY_IS_JAVA = 1,
    KEY_HAS_ADDRESS = 1 << 1,
    KEY_IS_BARE_NAME = 1 << 2,
    KEY_IS_INLINED = 1 << 3,
    KEY_LACKS_IDS = 1 << 4, /* this and the next are of the layout, which decides what passes as a frame */
    KEY_IS_BARE_LINES = 1 << 5,
    KEY_MODULE_KIND = 1 << 6, /* multiplied by an enum frame_kind */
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
        .shows_addresses = options->show_addresses,
        .marks_modules =
            options->mark_kernel || options->mark_jit || options->needs.frame_fields & FRAME_FIELD_CODE_KIND,
        .needs_details = perf_needs_details(options),
        .keeps_functions = perf_needs_only_functions(options),
    };
    fingerprint_key_init(&stack->key);
    fingerprint_cache_init(&stack->named, collector->cache.budget * 2 / 3);
    caller_cache_init(&stack->callers, collector->cache.budget / 3);
}

void perf_stack_deinit(struct perf_stack *stack)
{
    perf_namer_deinit(&stack->namer);
    vector_deinit(&stack->lines);
    vector_deinit(&stack->frames);
    vector_deinit(&stack->line_ends);
    fingerprint_cache_deinit(&stack->named);
    caller_cache_deinit(&stack->callers);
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
                                  struct slice after_address, uint32_t variant)
{
    struct slice text = after_address, module;

    if (UNLIKELY(stack->shows_addresses) && slice_starts_with(slice_trim(text), "[unknown]")) {
        text = slice_trim(line->text);
        variant |= KEY_HAS_ADDRESS;
    } else if (!stack->keeps_functions &&
               perf_frame_cut_to_name(stack->chunk.data, line->text, &text, &module) &&
               !slice_ends_with(text, "[unknown]")) {
        variant |= KEY_IS_BARE_NAME;
        if (UNLIKELY(stack->marks_modules))
            variant |= KEY_MODULE_KIND *
                       perf_module_kind(stack->namer.collector->options, symbol_without_offset(module));
    } else {
        text = after_address;
    }
    line->variant = variant;
    line->print = fingerprint_of_part(&stack->key, text, variant, slice_end(stack->chunk));
    fingerprint_cache_prefetch(&stack->named, line->print);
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
static inline uint32_t variant_of(const struct perf_stack *stack, const struct perf_thread *thread,
                                  struct slice line, struct slice next)
{
    bool is_inlined = UNLIKELY(stack->keeps_functions) && perf_frame_is_inlined_into(line, next);

    return (thread->is_java ? KEY_IS_JAVA : 0) | (is_inlined ? KEY_IS_INLINED : 0);
}

static __attribute__((noinline)) struct cached_ids name_line(struct perf_stack *stack,
                                                             const struct frame_line *line)
{
    struct perf_frame frame = perf_frame_parse(line->text);
    struct frame details = { 0 };

    stack->namer.ids.len = 0;
    if (stack->keeps_functions) {
        details = perf_frame_details(&stack->namer, &frame, &frame, false);
        details.flags |= line->variant & KEY_IS_INLINED ? FRAME_IS_INLINED : 0;
    }
    perf_name_frame(&stack->namer, &frame, &details, line->variant & KEY_IS_JAVA);

    struct cached_ids frames = fingerprint_cache_add(&stack->named, line->print, stack->namer.ids.len);
    for (uint32_t i = 0; i < frames.len; i++)
        frames.ids[i] = stack->namer.ids.items[i];
    return frames;
}

static ALWAYS_INLINE struct stack_end descend(struct perf_stack *stack, const struct frame_line *line,
                                              struct stack_end end)
{
    struct stack_tree *tree = &stack->namer.collector->tree;
    struct cached_ids frames = fingerprint_cache_find(&stack->named, line->print);

    if (UNLIKELY(!frames.ids))
        frames = name_line(stack, line);
    end.depth += frames.len;
    if (UNLIKELY(end.depth > DEPTH_LIMIT))
        return end;
    if (LIKELY(frames.len == 1))
        return (struct stack_end){ stack_tree_child(tree, end.node, frames.ids[0]), end.depth };
    for (uint32_t i = 0; i < frames.len; i++)
        end.node = stack_tree_child(tree, end.node, frames.ids[i]);
    return end;
}

void perf_stack_push(struct perf_stack *stack, struct slice text)
{
    vector_push(&stack->lines, (struct frame_line){ .text = text });
}

struct stack_end perf_stack_resolve(struct perf_stack *stack, const struct perf_thread *thread)
{
    struct stack_end end = { thread->root, 0 };

    for (size_t i = 0; i < stack->lines.len; i++) {
        struct frame_line *line = &stack->lines.items[i];
        struct slice next = i + 1 < stack->lines.len ? line[1].text : SLICE("");

        set_key(stack, line, after_address(line->text), variant_of(stack, thread, line->text, next));
    }
    for (size_t i = stack->lines.len; i-- > 0;)
        end = descend(stack, &stack->lines.items[i], end);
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

/* Reads the first line of `rest`, which has `len` bytes before its line end. False if it is no plain frame.
 */
static ALWAYS_INLINE bool read_line(struct perf_stack *stack, const struct perf_thread *thread,
                                    struct slice rest, size_t len, struct frame_line *line)
{
    struct slice text = { rest.data, len }, after;

    if (UNLIKELY(slice_last(text) != ')'))
        text = slice_trim_end(text);
    /* A line that does not end in its module may go on with a header. */
    if (LIKELY(perf_line_is_strict_frame(text) && (slice_last(text) == ')' || !slice_find_byte(text, ')'))))
        after = slice_skip(text, PERF_ADDRESS_SPAN);
    else if (is_frame(stack, text))
        after = after_address(text);
    else
        return false;
    line->text = text;
    line->len_to_finish = (uint32_t)rest.len;
    set_key(stack, line, after, variant_of(stack, thread, text, slice_skip(rest, len + 1)));
    return true;
}

/* Reads the lines in the first `len` bytes of the chain. All are hashed before any is looked up, so that
 * their cache misses overlap. */
static bool read_lines(struct perf_stack *stack, const struct perf_thread *thread, struct slice chain,
                       size_t len)
{
    vector_reserve(&stack->line_ends, len + SCAN_SPARE_ENDS);

    const uint32_t *ends = stack->line_ends.items;
    size_t count = stack->scanner->line_ends(slice_head(chain, len), stack->line_ends.items);
    if (count > DEPTH_LIMIT)
        return false;
    vector_reserve(&stack->lines, count);
    stack->lines.len = count;
    for (size_t i = 0, start = 0; i < count; start = ends[i++] + 1) {
        if (!read_line(stack, thread, slice_skip(chain, start), ends[i] - start, &stack->lines.items[i]))
            return false;
    }
    return true;
}

static struct chain_step last_step(const struct perf_thread *thread)
{
    return thread->memo.steps.len ? *vector_last(&thread->memo.steps)
                                  : (struct chain_step){ .node = thread->root };
}

/* Makes the chain the thread's memo, with steps for the lines that it shares with the one before. */
static void compare_with_memo(const struct perf_stack *stack, struct chain_memo *memo, struct slice chain)
{
    if (memo->text.data == chain.data && memo->text.len == chain.len)
        return;
    memo->steps.len = count_shared_lines(stack, memo, chain);
    memo->text = chain;
}

static size_t resolve_by_lines(struct perf_stack *stack, struct perf_thread *thread, struct slice chain,
                               struct stack_end *end)
{
    struct chain_memo *memo = &thread->memo;

    compare_with_memo(stack, memo, chain);
    memo->is_latest = true;

    struct chain_step from = last_step(thread);
    if (!read_lines(stack, thread, chain, chain.len - from.len_to_finish) ||
        memo->steps.len + stack->lines.len > DEPTH_LIMIT)
        return 0;
    vector_reserve(&memo->steps, memo->steps.len + stack->lines.len);

    struct stack_end at = { from.node, from.depth };
    for (size_t i = stack->lines.len; i-- > 0;) {
        const struct frame_line *line = &stack->lines.items[i];

        at = descend(stack, line, at);
        memo->steps.items[memo->steps.len++] =
            (struct chain_step){ line->len_to_finish, at.node, (uint32_t)at.depth };
    }
    *end = at;
    return memo->steps.len;
}

static fingerprint callers_print(const struct perf_stack *stack, const struct perf_thread *thread,
                                 struct slice callers)
{
    return fingerprint_of(&stack->key, callers,
                          (thread->is_java ? KEY_IS_JAVA : 0) |
                              (stack->layout->lacks_ids ? KEY_LACKS_IDS : 0) |
                              (stack->layout->is_bare_lines ? KEY_IS_BARE_LINES : 0));
}

/* Whether to look for the chain's callers in the cache. */
static bool is_worth_a_lookup(struct perf_stack *stack, struct perf_thread *thread, struct slice chain,
                              struct slice callers)
{
    struct slice leaf = slice_between(chain.data, callers.data);

    if (!caller_cache_is_of_use(&stack->callers, callers))
        return false;
    /* The details of an inlined leaf are in the lines below it, so those need their steps. */
    if (UNLIKELY(stack->needs_details) && slice_ends_with(slice_trim_end(leaf), " (inlined)"))
        return false;
    if (!thread->memo.is_latest)
        return true;
    /* Reading a few lines costs less than the fingerprint of all. */
    compare_with_memo(stack, &thread->memo, chain);
    return last_step(thread).len_to_finish < callers.len - callers.len / 4;
}

size_t perf_stack_resolve_chain(struct perf_stack *stack, struct perf_thread *thread, struct slice chain,
                                struct stack_end *end)
{
    struct stack_tree *tree = &stack->namer.collector->tree;
    struct slice callers = chain;
    size_t leaf_len = slice_take_until(&callers, '\n').len;
    struct known_callers known;
    struct frame_line leaf;

    stack->chain = chain;
    stack->known_callers = STACK_NONE;
    if (!is_worth_a_lookup(stack, thread, chain, callers))
        return resolve_by_lines(stack, thread, chain, end);
    if (!read_line(stack, thread, chain, leaf_len, &leaf))
        return 0;

    fingerprint print = callers_print(stack, thread, callers);
    if (caller_cache_find(&stack->callers, print, tree, thread->root, &known)) {
        *end = descend(stack, &leaf, (struct stack_end){ known.node, known.depth });
        stack->known_callers = known.node;
        thread->memo.is_latest = false;
        return known.lines + 1;
    }

    size_t lines = resolve_by_lines(stack, thread, chain, end);
    if (lines && end->depth <= DEPTH_LIMIT) {
        struct chain_step step = thread->memo.steps.items[lines - 2];

        caller_cache_add(&stack->callers, print, tree,
                         (struct known_callers){ step.node, step.depth, (uint32_t)lines - 1 });
    }
    return lines;
}
