#include "formats/perf/perf_switch.h"

bool perf_is_switch_event(struct slice name)
{
    slice_cut_prefix(&name, "sched:");
    return (slice_cut_prefix(&name, "sched_switch") || slice_cut_prefix(&name, "context-switches") ||
            slice_cut_prefix(&name, "cs")) &&
           (!name.len || is_one_of(name.data[0], ":/"));
}

static int32_t id_from(struct slice digits)
{
    uint64_t id;

    return slice_to_number(digits, &id) && id <= INT32_MAX ? (int32_t)id : ID_UNKNOWN;
}

/* Takes `NAME=ID NAME=PRIO`, or the `COMM:ID [PRIO]` of libtraceevent's plugin, off the end. Reading from
 * the right keeps a comm from being taken for a field. */
static int32_t take_last_id(struct slice *text)
{
    slice_take_last_word(text);

    struct slice word = slice_take_last_word(text);
    struct slice digits = slice_take_last_while(&word, is_digit);
    return slice_ends_with(word, "_pid=") || slice_last(word) == ':' ? id_from(digits) : ID_UNKNOWN;
}

void perf_switch_read_sample(struct sample *sample, struct slice payload)
{
    const char *arrow = slice_find(payload, " ==> next_comm=");

    sample->kind = SAMPLE_SWITCH_OUT;
    sample->switched = (struct switch_ids){ ID_UNKNOWN, ID_UNKNOWN };
    if (!arrow && !(arrow = slice_find(payload, " ==> ")))
        return;

    struct slice previous = slice_between(payload.data, arrow),
                 next = slice_between(arrow, slice_end(payload));
    struct slice state = slice_take_last_word(&previous);
    slice_cut_prefix(&state, "prev_state=");
    if (slice_first(state) == 'R')
        sample->kind = SAMPLE_PREEMPTED;
    else if (is_one_of(slice_first(state), "XZx"))
        sample->kind = SAMPLE_EXIT;
    sample->switched = (struct switch_ids){ take_last_id(&previous), take_last_id(&next) };
}

bool perf_switch_read_record(struct sample *sample, struct slice line)
{
    const char *record = slice_find(line, "PERF_RECORD_SWITCH");

    if (!record)
        return false;
    line = slice_between(record, slice_end(line));
    slice_take_word(&line);
    sample->kind = slice_is(slice_take_word(&line), "IN") ? RECORD_SWITCH_IN : RECORD_PREEMPTED;
    return sample->kind == RECORD_SWITCH_IN || slice_is(slice_take_word(&line), "preempt");
}
