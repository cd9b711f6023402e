#include "formats/jstack/jstack_thread.h"

#include "formats/java_names.h"
#include "formats/jstack/jstack_idle.h"
#include "formats/jstack/jstack_line.h"

const char *const jstack_field_hints[] = {
    [FIELD_PID] = "a thread dump is of one process",
    [FIELD_TID] = "this kind of thread dump has none; take it with jstack",
    [FIELD_CPU] = "a thread dump has none",
    [FIELD_TIME] = "a thread dump has none, unlike the text of perf script -F +time",
};

static const struct note_kind left_out = { "threads left out by state: ", "; count them with --states" };
static const struct note_kind stateless = { "the dump has no thread states, so all ",
                                            " count, waiting or not" };
static const struct note_kind truncated = { "the stacks of ", " lack their roots, which the dump left out" };

void jstack_thread_deinit(struct jstack_thread *thread)
{
    vector_deinit(&thread->frames);
    vector_deinit(&thread->ids);
    buffer_deinit(&thread->text);
}

void jstack_thread_start(struct jstack_thread *thread, struct sample sample, struct slice name)
{
    thread->sample = sample;
    thread->name = name;
    thread->state = JAVA_UNKNOWN;
    thread->is_stateless = thread->is_truncated = thread->lists_virtual_threads = false;
    thread->frames.len = 0;
}

static bool is_background_thread(struct slice name)
{
    const char *compiler = slice_find(name, " CompilerThread");

    return (compiler && compiler - name.data >= 2 && compiler[-2] == 'C') ||
           slice_find(name, "Signal Dispatcher") || slice_find(name, "Service Thread") ||
           slice_find(name, "Attach Listener");
}

/* A slash that a digit follows belongs to the name of a generated class. */
static struct slice without_module(struct slice method)
{
    for (size_t i = method.len; i-- > 0;) {
        if (method.data[i] == '/' && !is_digit(slice_first(slice_skip(method, i + 1))))
            return slice_skip(method, i + 1);
    }
    return method;
}

/* The `(` that the last `)` closes, or else the first, or else the text's end. */
static const char *find_last_group(struct slice text)
{
    size_t depth = 0;

    for (size_t i = text.len; i-- > 0;) {
        depth += text.data[i] == ')';
        if (text.data[i] == '(' && depth && !--depth)
            return text.data + i;
    }
    return slice_end(slice_take_until(&text, '('));
}

/* Takes the method off a frame, and leaves its location. Kotlin allows parentheses in a method's name. */
static struct slice take_method(struct slice *frame)
{
    const char *details = slice_find(*frame, " @bci=");
    struct slice text = details ? slice_between(frame->data, details) : *frame;
    struct slice method = slice_trim_end(slice_between(text.data, find_last_group(text)));

    /* If a location is still left, the parenthesis that was cut was a remark that a tool added after it. */
    if (jstack_ends_in_location(method))
        method = slice_between(text.data, find_last_group(method));
    *frame = slice_trim_start(slice_skip(text, method.len));
    slice_cut_prefix(frame, "(");
    *frame = slice_take_until(frame, ')');
    return slice_trim(method);
}

/* FILE:LINE, or nothing. */
static struct slice source_line(struct slice location)
{
    struct slice place = slice_base_name(location), file = place;

    return slice_take_last_while(&file, is_digit).len && slice_last(file) == ':' ? place : SLICE("");
}

/* Tools that print the line number of a native method give -1 or -2. */
static bool is_native(struct slice location)
{
    return slice_find(location, "Native Method") || slice_find(location, "Native method") ||
           slice_ends_with(location, ":-1") || slice_ends_with(location, ":-2");
}

/* What a frame says of its thread. */
enum frame_role {
    FRAME_WORKS,
    FRAME_WAITS,
    FRAME_WAITS_AS_LEAF,
    FRAME_CARRIES_AS_LEAF, /* a virtual thread, which the dump lists by itself */
};

static enum frame_role role_of(struct slice method, struct slice location, const struct read_options *options)
{
    if (jstack_is_known_wait(method) || regex_vector_matches(&options->idle, method))
        return FRAME_WAITS;
    if (slice_is(method, "jdk.internal.vm.Continuation.run"))
        return FRAME_CARRIES_AS_LEAF;
    return is_native(location) && jstack_is_named_like_wait(method) ? FRAME_WAITS_AS_LEAF : FRAME_WORKS;
}

/* The frame cache stores only lists of ids, so the list's length carries the role: it holds the frame's id 1
 * + role times. */
static const struct frame_list *name_frame(struct jstack_thread *thread, struct slice text)
{
    struct collector *collector = thread->collector;
    const struct read_options *options = collector->options;
    struct frame_key key = frame_key_make(text, KEY_JAVA_FRAME);
    const struct frame_list *known = frame_cache_find(&collector->cache, key);

    if (known)
        return known;

    struct slice method = without_module(take_method(&text));
    struct frame_text frame = { method.len ? method : SLICE("[unknown]"), method,
                                .source = source_line(text) };
    if (options->own.java.shorten_packages) {
        thread->text.len = 0;
        java_append_with_short_packages(&thread->text, method);
        frame.name = buffer_slice(&thread->text);
    }

    uint32_t name = collector_frame(collector, &frame);
    return frame_cache_add(&collector->cache, key, (uint32_t[]){ name, name, name, name },
                           1 + role_of(method, text, options));
}

/* Sets `ids`. Returns FRAME_WAITS if any frame does, and otherwise the leaf's role. */
static enum frame_role name_frames(struct jstack_thread *thread)
{
    enum frame_role role = FRAME_WORKS;

    thread->ids.len = 0;
    vector_for_each (text, &thread->frames) {
        const struct frame_list *frame = name_frame(thread, *text);

        if (!thread->ids.len || frame->len == 1 + FRAME_WAITS)
            role = (enum frame_role)(frame->len - 1);
        vector_push(&thread->ids, frame->ids[0]);
    }
    return role;
}

/* Settles the thread's state, and names its frames if it counts. */
static bool is_in_wanted_state(struct jstack_thread *thread)
{
    struct outcome *outcome = &thread->collector->outcome;
    unsigned asked = thread->collector->options->own.java.states;
    unsigned wanted = asked ? asked : 1U << JAVA_RUNNABLE;

    if (thread->is_stateless) {
        if (asked && !(asked & 1U << JAVA_UNKNOWN))
            outcome_refuse(outcome, thread->sample.line,
                           "--states needs thread states; take the dump with jstack");
        outcome_note(outcome, &stateless, "threads with frames", 1);
        name_frames(thread);
        return true;
    }
    if (thread->state == JAVA_RUNNABLE) {
        enum frame_role role = name_frames(thread);

        if (role == FRAME_WAITS || role == FRAME_WAITS_AS_LEAF) {
            thread->state = JAVA_WAITING;
        } else if (role == FRAME_CARRIES_AS_LEAF && thread->lists_virtual_threads) {
            outcome_note(outcome, &left_out, "carrying a virtual thread", 1);
            return false;
        } else if (is_background_thread(thread->name)) {
            outcome_note(outcome, &left_out, "of the JVM's own", 1);
            return false;
        }
    } else if (wanted & 1U << thread->state) {
        name_frames(thread);
    }
    if (!(wanted & 1U << thread->state))
        outcome_note(outcome, &left_out, java_state_names[thread->state], 1);
    return wanted & 1U << thread->state;
}

void jstack_thread_count(struct jstack_thread *thread)
{
    struct collector *collector = thread->collector;
    const struct read_options *options = collector->options;
    struct added_sample added = { thread->sample, .unit = UNIT_OF_SAMPLES,
                                  .comm = thread->name.len ? thread->name : SLICE(""),
                                  .has_no_root = options->own.java.no_thread_name };

    collector->outcome.has_frames |= thread->frames.len > 0;
    if (thread->frames.len > DEPTH_LIMIT)
        outcome_refuse(&collector->outcome, thread->sample.line, DEPTH_LIMIT_MESSAGE);
    if (!thread->frames.len || !collector_wants(collector, &added) || !is_in_wanted_state(thread)) {
        collector_leave_out(collector, &added);
        return;
    }
    if (thread->is_truncated)
        outcome_note(&collector->outcome, &truncated, "threads", 1);
    if (thread->sample.kind == SAMPLE_CPU_TIME)
        added.unit = (struct weight_unit){ UNIT_NANOSECONDS, SLICE("cpu") };
    else
        added.why_no_time = "the dump has no cpu= fields, which jstack prints from JDK 11 on";
    added.root = java_root_name(&thread->text, thread->name, &options->own.java);
    if (options->own.java.states)
        added.state = slice_from_string(java_state_names[thread->state]);
    collector_add(collector, &added, thread->ids.items, thread->ids.len);
}
