#include "formats/perf/perf_names.h"

#include <inttypes.h>

#include "formats/perf/perf_event_name.h"
#include "formats/perf/perf_switch.h"
#include "symbols/symbol_tidy.h"

void perf_namer_deinit(struct perf_namer *namer)
{
    buffer_deinit(&namer->name);
    buffer_deinit(&namer->unknown);
    buffer_deinit(&namer->symbol);
    vector_deinit(&namer->ids);
}

static bool event_matches(struct slice event, const char *filter)
{
    return slice_is(event, filter) || slice_is(perf_event_without_modifiers(event), filter);
}

static struct weight_unit unit_of(struct collector *collector, const struct perf_event *event)
{
    if (collector->options->is_off_cpu || event->is_wait)
        return (struct weight_unit){ UNIT_NANOSECONDS, SLICE("off-cpu") };
    if (event->is_clock)
        return (struct weight_unit){ UNIT_NANOSECONDS, SLICE("cpu") };
    return (struct weight_unit){ UNIT_EVENTS, event->name ? perf_event_without_modifiers(
                                                                name_table_get(collector->names, event->name))
                                                          : SLICE("events") };
}

struct perf_event perf_name_event(struct perf_namer *namer, struct slice printed)
{
    const char *filter = namer->collector->options->event_filter;

    namer->name.len = 0;
    perf_event_append_name(&namer->name, printed);

    struct slice name = buffer_slice(&namer->name);
    bool matches = !filter || !name.len || event_matches(name, filter) || event_matches(printed, filter);
    bool is_wait = perf_event_is_wait(name);
    struct perf_event event = {
        .name = collector_name(namer->collector, name),
        .is_wanted =
            matches && (!namer->collector->options->is_off_cpu || is_wait || perf_is_switch_event(name)),
        .is_clock = is_wait || perf_event_is_clock(printed),
        .is_wait = is_wait,
    };

    event.unit = unit_of(namer->collector, &event);
    return event;
}

uint32_t perf_name_root(struct perf_namer *namer, struct slice comm, int32_t pid, int32_t tid)
{
    struct buffer *name = &namer->name;

    comm = slice_trim(comm);
    name->len = 0;
    for (size_t i = 0; i < comm.len; i++) {
        if (!slice_starts_with(slice_skip(comm, i), "\r\n"))
            buffer_append_byte(name, (char)(is_space(comm.data[i]) ? '_' : comm.data[i]));
    }
    return collector_root(namer->collector, buffer_slice(name), pid, tid);
}

static struct slice module_base_name(struct slice module)
{
    slice_cut_suffix(&module, " (deleted)");
    return slice_base_name(module);
}

static bool is_kernel_module(struct slice module)
{
    struct slice base = module_base_name(module);

    if (slice_first(module) == '[')
        return !slice_is(module, "[unknown]") && !slice_is(module, "[heap]") &&
               !slice_starts_with(module, "[stack") && !slice_starts_with(module, "[anon") &&
               !slice_starts_with(module, "[JIT");
    if (slice_cut_prefix(&base, "vmlinux") && (!base.len || is_one_of(base.data[0], "-._")))
        return true;
    return slice_ends_with(base, ".ko") || slice_ends_with(base, ".ko.gz") ||
           slice_ends_with(base, ".ko.xz") || slice_ends_with(base, ".ko.zst");
}

static bool is_jit_module(struct slice module)
{
    struct slice base = module_base_name(module);

    if (slice_starts_with(module, "[JIT"))
        return true;
    if (slice_cut_prefix(&base, "perf-"))
        return slice_cut_suffix(&base, ".map") && slice_all(base, is_digit);
    if (slice_cut_prefix(&base, "jit-"))
        return slice_cut_suffix(&base, ".dump") && slice_all(base, is_digit);
    return slice_starts_with(base, "jitted-") && slice_ends_with(base, ".so");
}

enum frame_kind perf_module_kind(const struct read_options *options, struct slice module)
{
    bool is_needed = options->needs.frame_fields & FRAME_FIELD_CODE_KIND;

    if ((options->mark_kernel || is_needed) && is_kernel_module(module))
        return FRAME_KERNEL;
    return (options->mark_jit || is_needed) && is_jit_module(module) ? FRAME_JIT : FRAME_PLAIN;
}

static struct slice name_after_module(struct perf_namer *namer, const struct perf_frame *frame)
{
    struct slice base = module_base_name(frame->module);
    struct buffer *name = &namer->unknown;

    if (!base.len || slice_is(base, "[unknown]") || slice_is(frame->module, "inlined"))
        base = SLICE("unknown");
    name->len = 0;
    buffer_append_byte(name, '[');
    buffer_append(name, base);
    if (namer->collector->options->show_addresses && frame->printed_address.len)
        buffer_printf(name, " <%.*s>", SLICE_ARGS(frame->printed_address));
    else if (namer->collector->options->show_addresses)
        buffer_printf(name, " <%" PRIx64 ">", frame->address);
    buffer_append_byte(name, ']');
    return buffer_slice(name);
}

struct frame perf_frame_details(struct perf_namer *namer, const struct perf_frame *frame,
                                const struct perf_frame *holder, bool is_return_address)
{
    struct collector *collector = namer->collector;
    bool has_symbol = holder->symbol.len && !slice_is(holder->symbol, "[unknown]");
    struct frame details = {
        .function = collector_label_value(collector, frame->symbol.len ? frame->symbol : SLICE("[unknown]")),
        .module = slice_is(holder->module, "inlined") ? NAME_NONE
                                                      : collector_label_value(collector, holder->module),
        .code = { holder->address, holder->offset, .frame_count = 1 },
        .flags =
            (holder->has_offset ? FRAME_HAS_OFFSET : 0) | (is_return_address ? FRAME_IS_RETURN_ADDRESS : 0),
    };

    if (has_symbol)
        details.code.symbol =
            frame == holder ? details.function : collector_label_value(collector, holder->symbol);
    return details;
}

static void set_tidy_name(struct perf_namer *namer, struct slice symbol, const char *mark, bool is_java)
{
    struct buffer *name = &namer->name;

    name->len = 0;
    if (namer->collector->options->raw_names)
        buffer_append(name, symbol);
    else
        symbol_append_tidied(name, symbol);
    if (is_java && slice_first(buffer_slice(name)) == 'L' && slice_find_byte(buffer_slice(name), '/'))
        memmove(name->data, name->data + 1, --name->len);
    if (!name->len)
        buffer_append_byte(name, ' ');

    /* Some JIT maps bring marks of their own. */
    struct slice unmarked = buffer_slice(name);
    const char *own_mark = frame_take_mark(&unmarked);
    if (strcmp(own_mark, mark) != 0 && strcmp(own_mark, "_[i]") != 0)
        buffer_append_string(name, mark);
}

static void push_frame(struct perf_namer *namer, struct slice name, struct frame frame)
{
    frame.name = collector_name(namer->collector, name);
    vector_push(&namer->ids, collector_intern_frame(namer->collector, frame));
}

void perf_name_frame(struct perf_namer *namer, const struct perf_frame *frame, const struct frame *details,
                     bool is_java)
{
    const struct read_options *options = namer->collector->options;
    struct slice chain = frame->symbol;
    struct frame innermost = details ? *details : (struct frame){ 0 };

    innermost.kind = perf_module_kind(options, frame->module);
    if (chain.len && perf_frame_last_group(chain) == 0) {
        if (options->follows_symbols)
            push_frame(namer, chain, innermost);
        return;
    }
    if (slice_is(chain, "[unknown]"))
        chain = name_after_module(namer, frame);

    const char *mark = collector_mark(namer->collector, innermost.kind);
    bool is_pattern = slice_starts_with(chain, "RegExp:");
    for (;; mark = "_[i]") {
        set_tidy_name(namer, is_pattern ? chain : symbol_take_caller(&chain), mark, is_java);
        if (is_pattern || !chain.len)
            break;
        /* The address, and so the source line, lies in the innermost function. */
        push_frame(namer, buffer_slice(&namer->name),
                   (struct frame){ .function = innermost.function,
                                   innermost.module,
                                   .kind = innermost.kind,
                                   innermost.flags & FRAME_CONTINUES_FUNCTION });
        innermost.flags |= FRAME_CONTINUES_FUNCTION;
    }
    push_frame(namer, buffer_slice(&namer->name), innermost);
}
