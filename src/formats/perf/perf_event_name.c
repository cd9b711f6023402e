#include "formats/perf/perf_event_name.h"

static bool is_modifier(char c)
{
    return is_one_of(c, "ukhIGHpPSDWebR");
}

struct slice perf_event_without_modifiers(struct slice event)
{
    struct slice name = event;
    size_t letters = slice_take_last_while(&name, is_modifier).len;

    return letters && letters <= 5 && slice_cut_suffix(&name, ":") ? name : event;
}

/* The kernel's names for the counters in a core, as opposed to those of a cache, a bus or a tracer. */
static bool is_core_pmu(struct slice pmu)
{
    if (slice_cut_prefix(&pmu, "armv"))
        return is_digit(slice_first(pmu));
    if (slice_starts_with(pmu, "apple_"))
        return slice_ends_with(pmu, "_pmu");
    return slice_is(pmu, "cpu") || slice_is(pmu, "cpu_core") || slice_is(pmu, "cpu_atom") ||
           slice_is(pmu, "cpu_lowpower") || slice_is(pmu, "cpum_cf");
}

void perf_event_append_name(struct buffer *out, struct slice printed)
{
    struct slice inner = printed, pmu = slice_take_until(&inner, '/'), terms = inner;
    /* `cpu/event=0x3c/` has no name of its own, and no other kind of core to be joined with. */
    bool is_raw = slice_is(pmu, "cpu") && slice_find_byte(slice_take_until(&terms, ','), '=');
    struct slice modifiers = slice_take_last_while(&inner, is_modifier);

    slice_cut_suffix(&inner, ":");
    if (!is_core_pmu(pmu) || is_raw || !slice_cut_suffix(&inner, "/") || !inner.len) {
        buffer_append(out, printed);
        return;
    }
    buffer_append(out, inner);
    if (modifiers.len)
        buffer_append_byte(out, ':');
    buffer_append(out, modifiers);
}

bool perf_event_is_clock(struct slice event)
{
    return (slice_cut_prefix(&event, "cpu-clock") || slice_cut_prefix(&event, "task-clock")) &&
           (!event.len || is_one_of(event.data[0], ":/"));
}

bool perf_event_is_wait(struct slice event)
{
    return slice_is(perf_event_without_modifiers(event), "offcpu-time");
}
