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

void perf_event_append_name(struct buffer *out, struct slice printed)
{
    struct slice inner = printed;
    bool is_hybrid = slice_cut_prefix(&inner, "cpu_core/") || slice_cut_prefix(&inner, "cpu_atom/") ||
                     slice_cut_prefix(&inner, "cpu_lowpower/");
    struct slice modifiers = slice_take_last_while(&inner, is_modifier);

    slice_cut_suffix(&inner, ":");
    if (!is_hybrid || !slice_cut_suffix(&inner, "/") || !inner.len) {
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
