#include "formats/perf_data/tracing_data.h"

#define MAGIC "\027\010\104tracing"
/* The bits of prev_state since Linux 4.14. */
#define USUAL_STATES .waiting_states = 0xff, .exit_states = 0x30

static struct slice after(struct slice text, const char *label)
{
    const char *found = slice_find(text, label);

    return found ? slice_between(found + strlen(label), slice_end(text)) : SLICE("");
}

static bool number_after(struct slice text, const char *label, uint64_t *number)
{
    text = after(text, label);
    return slice_to_number(slice_take_while(&text, is_digit), number);
}

/* From a line such as `field:pid_t prev_pid; offset:24; size:4; signed:1;`. */
static bool read_offset(struct slice format, const char *field, uint16_t *offset)
{
    struct slice rest = after(format, field);
    uint64_t number = 0;
    bool is_found = number_after(slice_take_until(&rest, '\n'), "offset:", &number);

    *offset = (uint16_t)number;
    return is_found && number && number <= UINT16_MAX;
}

/* The print format lists the states as `{ 0x01, "S" }` or `{ 1, "S"}`. Their bits vary between kernels. */
static void read_states(struct slice format, struct switch_layout *layout)
{
    struct slice rest = after(format, "__print_flags(");
    uint32_t waiting = 0, exits = 0;

    while ((rest = after(rest, "{")).len) {
        struct slice entry = slice_take_until(&rest, '}');
        char digits[24] = "";

        memcpy(digits, entry.data, MIN_OF(entry.len, sizeof(digits) - 1));

        uint32_t bit = (uint32_t)strtoul(digits, NULL, 0);
        waiting |= bit;
        exits |= is_one_of(slice_first(after(entry, "\"")), "XZx") ? bit : 0;
    }
    if (waiting && exits) {
        layout->waiting_states = waiting;
        layout->exit_states = exits;
    }
}

static bool add_tracepoint(tracepoint_vector *tracepoints, struct slice system, struct slice format)
{
    struct slice name = after(format, "name: ");
    struct tracepoint added = { .system = system, .name = string_at(name, 0) };

    if (!added.name.len || !number_after(format, "\nID: ", &added.id))
        return false;
    if (slice_is(added.name, "sched_switch")) {
        added.layout = (struct switch_layout){ USUAL_STATES };
        read_states(format, &added.layout);
        if (!read_offset(format, " prev_pid;", &added.layout.previous_at) ||
            !read_offset(format, " prev_state;", &added.layout.state_at) ||
            !read_offset(format, " next_pid;", &added.layout.next_at))
            return false;
    }
    vector_push(tracepoints, added);
    return true;
}

static struct slice take_name(struct bytes *bytes)
{
    return string_at(slice_take_until(&bytes->rest, '\0'), 0);
}

static struct slice take_file(struct bytes *bytes)
{
    return bytes_take(bytes, bytes_number(bytes, 8), 1);
}

static bool take_system(struct bytes *bytes, struct slice system, tracepoint_vector *tracepoints)
{
    for (uint64_t count = bytes_number(bytes, 4); count; count--) {
        if (!add_tracepoint(tracepoints, system, take_file(bytes)))
            return false;
    }
    return !bytes->is_short;
}

bool tracing_data_read(struct slice data, tracepoint_vector *tracepoints)
{
    static const char *const headers[] = { "header_page", "header_event" };
    struct bytes bytes = { data };

    if (!slice_starts_with(take_name(&bytes), MAGIC))
        return false;
    /* The byte order, the size of a long, and the size of a page. */
    bytes_take(&bytes, 6, 1);
    for (size_t i = 0; i < ARRAY_LEN(headers); i++) {
        if (!slice_is(take_name(&bytes), headers[i]))
            return false;
        take_file(&bytes);
    }
    if (!take_system(&bytes, SLICE("ftrace"), tracepoints))
        return false;
    for (uint64_t count = bytes_number(&bytes, 4); count; count--) {
        if (!take_system(&bytes, take_name(&bytes), tracepoints))
            return false;
    }
    return !bytes.is_short;
}

void tracing_data_note_damage(struct outcome *outcome)
{
    static const struct note_kind damaged = {
        "the recording's ",
        " is damaged; every sample counts, but --off-cpu has to guess where sched_switch has its fields",
        SEVERITY_WARNING, true
    };

    outcome_note(outcome, &damaged, "tracing data", 1);
}

static struct switch_layout guess_layout(size_t raw_len)
{
    /* A 32-bit kernel, a 64-bit one, and a 64-bit one with common_preempt_lazy_count. */
    if (raw_len == 60)
        return (struct switch_layout){ 24, 32, 52, USUAL_STATES };
    if (raw_len == 64 || raw_len == 68)
        return (struct switch_layout){ 24, 32, 56, USUAL_STATES };
    if (raw_len == 72 || raw_len == 76)
        return (struct switch_layout){ 28, 40, 64, USUAL_STATES };
    return (struct switch_layout){ 0 };
}

struct switch_layout tracing_data_choose_layout(struct switch_layout described, size_t raw_len,
                                                struct outcome *outcome)
{
    if (!described.state_at || !raw_len)
        return guess_layout(raw_len);
    if (MAX_OF(MAX_OF(described.previous_at, described.next_at), described.state_at) + 4U <= raw_len)
        return described;
    tracing_data_note_damage(outcome);
    return guess_layout(raw_len);
}
