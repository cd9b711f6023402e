#include "formats/perf/perf_names.h"

#include "formats/perf/perf_event_name.h"
#include "formats/perf/perf_switch.h"
#include "formats/symbol_tidy.h"
#include "profile/frame_mark.h"

void perf_namer_deinit(struct perf_namer *namer)
{
    buffer_deinit(&namer->name);
    buffer_deinit(&namer->unknown);
    vector_deinit(&namer->ids);
}

static bool event_matches(struct slice event, const char *filter)
{
    return slice_is(event, filter) || slice_is(perf_event_without_modifiers(event), filter);
}

struct perf_event perf_name_event(struct perf_namer *namer, struct slice printed)
{
    const char *filter = namer->collector->options->event_filter;

    namer->name.len = 0;
    perf_event_append_name(&namer->name, printed);

    struct slice name = buffer_slice(&namer->name);
    bool matches = !filter || !name.len || event_matches(name, filter) || event_matches(printed, filter);
    return (struct perf_event){
        .name = collector_name(namer->collector, name),
        .is_wanted = matches && (!namer->collector->options->is_off_cpu || perf_is_switch_event(name)),
        .is_clock = perf_event_is_clock(printed),
    };
}

static void append_id(struct buffer *out, char separator, int32_t id)
{
    buffer_append_byte(out, separator);
    if (id == ID_UNKNOWN) {
        buffer_append_byte(out, '?');
        return;
    }
    if (id < 0)
        buffer_append_byte(out, '-');
    buffer_append_number(out, (uint64_t)abs(id));
}

uint32_t perf_name_root(struct perf_namer *namer, struct slice comm, int32_t pid, int32_t tid)
{
    const struct read_options *options = namer->collector->options;
    struct buffer *name = &namer->name;

    comm = slice_trim(comm);
    name->len = 0;
    for (size_t i = 0; i < comm.len; i++) {
        if (!slice_starts_with(slice_skip(comm, i), "\r\n"))
            buffer_append_byte(name, (char)(is_space(comm.data[i]) ? '_' : comm.data[i]));
    }
    if (!comm.len)
        buffer_append(name, SLICE("[unknown]"));
    if (options->show_pid || options->show_tid)
        append_id(name, '-', pid);
    if (options->show_tid)
        append_id(name, '/', tid);
    return collector_root_name(namer->collector, buffer_slice(name));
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
    return slice_starts_with(base, "jitted-") && slice_ends_with(base, ".so");
}

enum module_kind perf_module_kind(const struct read_options *options, struct slice module)
{
    if ((options->mark_kernel || options->marks_unseen) && is_kernel_module(module))
        return MODULE_KERNEL;
    if ((options->mark_jit || options->marks_unseen) && is_jit_module(module))
        return MODULE_JIT;
    return MODULE_UNMARKED;
}

static const char *module_mark(const struct read_options *options, struct slice module)
{
    switch (perf_module_kind(options, module)) {
    case MODULE_KERNEL:
        return options->mark_kernel ? "_[k]" : UNSEEN_KERNEL_MARK;
    case MODULE_JIT:
        return options->mark_jit ? "_[j]" : UNSEEN_JIT_MARK;
    default:
        return "";
    }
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
    if (namer->collector->options->show_addresses)
        buffer_printf(name, " <%.*s>", SLICE_ARGS(frame->address));
    buffer_append_byte(name, ']');
    return buffer_slice(name);
}

static void remove_quotes(struct buffer *name)
{
    size_t kept = 0;

    for (size_t i = 0; i < name->len; i++) {
        if (name->data[i] != '"' && name->data[i] != '\'')
            name->data[kept++] = name->data[i];
    }
    name->len = kept;
}

static void set_tidy_name(struct perf_namer *namer, struct slice symbol, bool is_java)
{
    bool is_raw = namer->collector->options->raw_names;
    struct buffer *name = &namer->name;

    name->len = 0;
    if (is_raw || slice_starts_with(symbol, "RegExp:"))
        buffer_append(name, symbol);
    else
        symbol_append_without_arguments(name, symbol);
    if (!is_raw)
        remove_quotes(name);
    if (is_java && slice_first(buffer_slice(name)) == 'L' && slice_find_byte(buffer_slice(name), '/'))
        memmove(name->data, name->data + 1, --name->len);
    if (!name->len)
        buffer_append_byte(name, ' ');
}

static void push_name(struct perf_namer *namer, struct slice source, const char *mark)
{
    struct buffer *name = &namer->name;
    struct slice unmarked = buffer_slice(name);
    /* Some JIT maps bring marks of their own. */
    const char *own_mark = frame_take_mark(&unmarked);

    name->len = unmarked.len;

    if (source.len) {
        buffer_append_byte(name, ':');
        buffer_append(name, source);
    }
    buffer_append_string(name, own_mark);
    if (strcmp(own_mark, mark) != 0 && strcmp(own_mark, "_[i]") != 0)
        buffer_append_string(name, mark);
    vector_push(&namer->ids, collector_name(namer->collector, buffer_slice(name)));
}

void perf_name_frame(struct perf_namer *namer, const struct perf_frame *frame, bool is_java)
{
    struct slice chain = symbol_without_offset(frame->symbol);
    const char *mark = frame->is_added ? "_[i]" : module_mark(namer->collector->options, frame->module);

    namer->ids.len = 0;
    if (chain.len && perf_frame_last_group(chain) == 0)
        return;
    if (slice_is(chain, "[unknown]"))
        chain = name_after_module(namer, frame);
    if (slice_starts_with(chain, "RegExp:")) {
        set_tidy_name(namer, chain, is_java);
        push_name(namer, frame->source, mark);
        return;
    }
    do {
        set_tidy_name(namer, symbol_take_caller(&chain), is_java);
        /* The address, and so the source line, lies in the innermost function. */
        push_name(namer, chain.len ? SLICE("") : frame->source, mark);
        mark = "_[i]";
    } while (chain.len);
}
