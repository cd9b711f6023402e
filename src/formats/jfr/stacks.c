#include "formats/jfr/stacks.h"

#include "formats/java_names.h"
#include "formats/jstack/jstack_idle.h"

enum code_kind {
    CODE_JAVA,
    CODE_COMPILED_JAVA,
    CODE_NATIVE,
    CODE_KERNEL,
    CODE_KIND_COUNT,
};

struct jfr_method {
    uint32_t frames[CODE_KIND_COUNT]; /* with no line; 0 until one is needed */
    bool waits, is_incomplete;
};

void jfr_stacks_deinit(struct jfr_stacks *stacks)
{
    vector_deinit(&stacks->methods);
    id_map_deinit(&stacks->frames_with_lines);
    vector_deinit(&stacks->numbers);
    buffer_deinit(&stacks->class_name);
    buffer_deinit(&stacks->name);
    buffer_deinit(&stacks->function);
    buffer_deinit(&stacks->source);
}

void jfr_stacks_start_chunk(struct jfr_stacks *stacks)
{
    stacks->trace_type = NULL;
}

/* The type of a frame's field that is a key, or NULL. */
static const struct jfr_type *pool_type(const struct jfr_stacks *stacks, size_t field)
{
    const struct jfr_type *frame = stacks->frame_type;

    return field < frame->field_count && frame->fields[field].is_constant ? frame->fields[field].type : NULL;
}

/* Valid until a frame is named. NULL data if the chunk lacks it. */
static struct slice describe_frame_type(struct jfr_stacks *stacks, uint64_t key)
{
    struct jfr_value value = jfr_constant(stacks->constants, pool_type(stacks, stacks->kind_field), key);

    stacks->name.len = 0;
    return jfr_value_text(stacks->constants, value, &stacks->name) ? buffer_slice(&stacks->name)
                                                                   : (struct slice){ 0 };
}

static size_t frame_field(const struct jfr_stacks *stacks, struct slice name)
{
    return MIN_OF(jfr_field_named(stacks->frame_type, name), stacks->frame_type->field_count);
}

static bool needs_lines(const struct read_options *options)
{
    return options->show_source_lines || options->needs.frame_fields & FRAME_FIELD_SOURCE;
}

/* Whether a frame is four numbers, of which only the first and the last decide its name. */
static bool can_use_repeats(const struct jfr_stacks *stacks)
{
    const struct read_options *options = stacks->collector->options;

    return stacks->frame_type->field_count == 4 && stacks->frame_type->leading_numbers == 4 &&
           stacks->method_field == 0 && stacks->kind_field == 3 &&
           !stacks->trace_type->fields[stacks->frames_field].is_constant && !needs_lines(options) &&
           !options->own.java.states;
}

static void learn_layout(struct jfr_stacks *stacks, const struct jfr_type *trace)
{
    bool had_missed = stacks->constants->has_missed;

    stacks->trace_type = trace;
    stacks->frame_type = NULL;
    stacks->frames_field = jfr_field_named(trace, SLICE("frames"));
    if (trace->encoding != JFR_FIELDS || stacks->frames_field == JFR_NO_FIELD ||
        !trace->fields[stacks->frames_field].is_array)
        return;
    stacks->frame_type = trace->fields[stacks->frames_field].type;
    stacks->method_field = frame_field(stacks, SLICE("method"));
    stacks->line_field = frame_field(stacks, SLICE("lineNumber"));
    stacks->kind_field = frame_field(stacks, SLICE("type"));
    if (!pool_type(stacks, stacks->method_field)) {
        stacks->frame_type = NULL;
        return;
    }
    /* A field that frames lack reads as the zero after the last. */
    vector_reserve(&stacks->numbers, stacks->frame_type->field_count + 1);
    stacks->numbers.items[stacks->frame_type->field_count] = 0;

    memset(stacks->codes, 0, sizeof(stacks->codes));
    id_map_clear(&stacks->frames_with_lines);
    stacks->method_pool = jfr_pool_of(stacks->constants, pool_type(stacks, stacks->method_field));
    stacks->methods.len = stacks->method_pool->entries.len;
    vector_reserve(&stacks->methods, stacks->methods.len + 1);
    memset(stacks->methods.items, 0, stacks->methods.len * sizeof(*stacks->methods.items));
    stacks->uses_repeats = can_use_repeats(stacks);
    memset(&stacks->repeats, 0, sizeof(stacks->repeats));
    stacks->has_native_code = false;
    for (uint64_t key = 0; key < JFR_FRAME_TYPES_CACHED; key++)
        stacks->has_native_code |= slice_is(describe_frame_type(stacks, key), "Kernel");
    stacks->constants->has_missed = had_missed;
}

static __attribute__((noinline)) enum code_kind find_code_kind(struct jfr_stacks *stacks, uint64_t key)
{
    struct slice text = describe_frame_type(stacks, key);
    enum code_kind kind = CODE_JAVA;

    if (slice_ends_with(text, " compiled") || slice_is(text, "Inlined"))
        kind = CODE_COMPILED_JAVA;
    else if (slice_is(text, "C++") || (stacks->has_native_code && slice_is(text, "Native")))
        kind = CODE_NATIVE;
    else if (slice_is(text, "Kernel"))
        kind = CODE_KERNEL;
    if (key < JFR_FRAME_TYPES_CACHED && text.data)
        stacks->codes[key] = (uint8_t)(kind + 1);
    return kind;
}

/* Joins packages by dots. What follows a generated class's name starts with a digit, and gets a slash, so
 * that it is not taken for a class in a package. */
static void append_class(struct buffer *out, struct slice name)
{
    size_t start = out->len;

    buffer_append(out, name);
    for (size_t i = 0; i < name.len; i++) {
        if (name.data[i] == '/' || name.data[i] == '.')
            out->data[start + i] = is_digit(slice_first(slice_skip(name, i + 1))) ? '/' : '.';
    }
}

static struct slice with_dots(struct buffer *name)
{
    const char *slash;

    for (struct slice rest = buffer_slice(name); (slash = slice_find_byte(rest, '/'));) {
        name->data[slash - name->data] = '.';
        rest = slice_between(slash + 1, slice_end(rest));
    }
    return buffer_slice(name);
}

/* JFR has no file names, so this is the one that Java's rules give the outermost class. */
static struct slice source_of(struct jfr_stacks *stacks, uint32_t line)
{
    struct slice name = buffer_slice(&stacks->class_name);

    if (!line)
        return SLICE("");
    name = slice_base_name(slice_take_until(&name, '$'));
    stacks->source.len = 0;
    if (name.len)
        buffer_printf(&stacks->source, "%.*s.java:%u", SLICE_ARGS(name), line);
    return buffer_slice(&stacks->source);
}

static struct frame_text java_frame(struct jfr_stacks *stacks, struct jfr_value method, uint32_t line)
{
    struct buffer *function = &stacks->function;
    bool shortens = stacks->collector->options->own.java.shorten_packages;

    append_class(function, buffer_slice(&stacks->class_name));
    if (function->len)
        buffer_append_byte(function, '.');

    size_t class_len = function->len;
    jfr_value_text(stacks->constants, jfr_member(stacks->constants, method, SLICE("name")), function);
    /* async-profiler can put a bare class on a stack. */
    function->len -= class_len && function->len == class_len;
    stacks->name.len = 0;
    if (shortens)
        java_append_with_short_packages(&stacks->name, buffer_slice(function));
    with_dots(function);
    return (struct frame_text){ shortens ? with_dots(&stacks->name) : buffer_slice(function),
                                buffer_slice(function), .source = source_of(stacks, line) };
}

static __attribute__((noinline)) uint32_t name_frame(struct jfr_stacks *stacks, struct jfr_method *known,
                                                     uint64_t key, enum code_kind kind, uint32_t line)
{
    struct jfr_constants *constants = stacks->constants;
    const struct read_options *options = stacks->collector->options;
    bool had_missed = constants->has_missed;
    struct frame_text text = { 0 };

    constants->has_missed = false;
    stacks->class_name.len = stacks->function.len = 0;

    struct jfr_value method = jfr_constant(constants, pool_type(stacks, stacks->method_field), key);
    jfr_value_text(constants,
                   jfr_member(constants, jfr_member(constants, method, SLICE("type")), SLICE("name")),
                   &stacks->class_name);
    if (kind == CODE_NATIVE || kind == CODE_KERNEL) {
        /* Its library stands in the place of a class. */
        jfr_value_text(constants, jfr_member(constants, method, SLICE("name")), &stacks->function);
        text.name = text.function = buffer_slice(&stacks->function);
        text.module = buffer_slice(&stacks->class_name);
    } else {
        text = java_frame(stacks, method, line);
    }
    text.kind = kind == CODE_KERNEL ? FRAME_KERNEL : kind == CODE_COMPILED_JAVA ? FRAME_JIT : FRAME_PLAIN;
    if (!text.name.len || constants->has_missed)
        text = (struct frame_text){ SLICE("[unknown]") };
    if (options->own.java.states && text.function.len)
        known->waits =
            jstack_is_known_wait(text.function) || regex_vector_matches(&options->idle, text.function);
    known->is_incomplete |= constants->has_missed;
    constants->has_missed = had_missed;
    return collector_frame(stacks->collector, &text);
}

/* The frame whose fields are in `numbers`. */
static inline uint32_t find_frame(struct jfr_stacks *stacks, bool has_lines, struct jfr_stack_facts *facts)
{
    const uint64_t *numbers = stacks->numbers.items;
    uint64_t key = numbers[stacks->method_field], type = numbers[stacks->kind_field];
    enum code_kind kind = type < JFR_FRAME_TYPES_CACHED && stacks->codes[type]
                              ? (enum code_kind)(stacks->codes[type] - 1)
                              : find_code_kind(stacks, type);
    uint32_t index = jfr_pool_find(stacks->method_pool, key);
    uint32_t line = has_lines ? (uint32_t)MAX_OF((int32_t)numbers[stacks->line_field], 0) : 0, frame;

    if (UNLIKELY(index == JFR_NO_ENTRY)) {
        stacks->constants->has_missed |= key != 0;
        return collector_frame(stacks->collector, &(struct frame_text){ SLICE("[unknown]") });
    }

    struct jfr_method *method = &stacks->methods.items[index];
    if (line) {
        uint64_t place = ((uint64_t)index * CODE_KIND_COUNT + kind) << 31 | line;

        frame = id_map_get(&stacks->frames_with_lines, place);
        if (!frame)
            frame =
                id_map_intern(&stacks->frames_with_lines, place, name_frame(stacks, method, key, kind, line));
    } else {
        if (UNLIKELY(!method->frames[kind]))
            method->frames[kind] = name_frame(stacks, method, key, kind, 0);
        frame = method->frames[kind];
    }
    facts->waits |= method->waits;
    stacks->constants->has_missed |= method->is_incomplete;
    return frame;
}

/* Writers other than the JVM may keep frames in a pool. One that is absent reads as zeros. */
static void read_constant_frame(struct jfr_stacks *stacks, uint64_t key)
{
    const struct jfr_type *type = stacks->frame_type;
    struct jfr_value frame = jfr_constant(stacks->constants, type, key);
    struct bytes fields = frame.type ? frame.bytes : (struct bytes){ SLICE("") };

    jfr_read_fields(&stacks->constants->metadata, type, type->field_count, &fields, stacks->numbers.items);
}

static __attribute__((noinline)) uint32_t take_frame(struct jfr_stacks *stacks, struct bytes *bytes,
                                                     struct jfr_stack_facts *facts)
{
    const struct jfr_type *type = stacks->frame_type;

    if (UNLIKELY(stacks->trace_type->fields[stacks->frames_field].is_constant))
        read_constant_frame(stacks, jfr_number(bytes));
    else
        jfr_read_fields(&stacks->constants->metadata, type, type->field_count, bytes, stacks->numbers.items);
    return find_frame(stacks, needs_lines(stacks->collector->options), facts);
}

/* The key of a frame of four numbers, and its length. False if a number is unusually long. */
static inline bool find_key(struct slice text, struct jfr_repeat *key, size_t *len)
{
    if (text.len < LANE_COUNT)
        return false;

    unsigned goes_on = jfr_top_bits(text.data), ends = ~goes_on;
    size_t method_len = (size_t)__builtin_ctz(ends) + 1;

    ends &= ends - 1;
    ends &= ends - 1;

    size_t third_end = (size_t)__builtin_ctz(ends);
    /* Within these bounds no number has nine bytes, whose last is not marked as such. */
    if (method_len > 8 || third_end > 14 || third_end - method_len > 8 || text.data[third_end + 1] & 0x80)
        return false;
    *key = jfr_repeat_key(text.data, method_len, (uint8_t)text.data[third_end + 1]);
    *len = third_end + 2;
    return true;
}

static void read_frames(struct jfr_stacks *stacks, struct slice text, uint32_t *frames, size_t count,
                        struct jfr_stack_facts *facts)
{
    bool uses_repeats = stacks->uses_repeats;

    for (size_t i = 0, len; i < count; i++) {
        struct jfr_repeat key = { 0 };
        struct jfr_repeat *slot =
            uses_repeats && find_key(text, &key, &len) ? jfr_repeat_slot(&stacks->repeats, key) : NULL;

        if (LIKELY(slot && jfr_repeat_is(slot, key))) {
            frames[i] = slot->value;
            text = slice_skip(text, len);
            continue;
        }

        struct bytes bytes = { text };
        frames[i] = key.value = take_frame(stacks, &bytes, facts);
        text = bytes.rest;
        if (slot && !stacks->constants->has_missed)
            *slot = key;
    }
}

struct jfr_stack_facts jfr_stacks_read(struct jfr_stacks *stacks, struct jfr_value trace)
{
    struct jfr_constants *constants = stacks->constants;
    id_vector *frames = &stacks->collector->frames;
    struct jfr_stack_facts facts = { 0 };

    frames->len = 0;
    if (trace.type && trace.type != stacks->trace_type)
        learn_layout(stacks, trace.type);
    if (!trace.type)
        return facts;
    if (!stacks->frame_type)
        return (struct jfr_stack_facts){ .refusal = "stack is no list of frames that refer to methods" };

    bool is_truncated = jfr_value_number(jfr_member(constants, trace, SLICE("truncated")));
    jfr_skip_fields(&constants->metadata, trace.type, stacks->frames_field, &trace.bytes);

    size_t count = jfr_count(&trace.bytes);
    if (count + is_truncated > DEPTH_LIMIT)
        return (struct jfr_stack_facts){ .refusal = DEPTH_LIMIT_MESSAGE };
    vector_reserve(frames, count + 1);
    read_frames(stacks, trace.bytes.rest, frames->items, count, &facts);
    frames->len = count;
    if (is_truncated)
        frames->items[frames->len++] =
            collector_frame(stacks->collector, &(struct frame_text){ SLICE("[truncated]") });
    return facts;
}
