#include "fuzz/result_text.h"

static void append_numbers(struct buffer *out, const char *label, const uint64_t *numbers, size_t count)
{
    buffer_append_byte(out, '\n');
    buffer_append_string(out, label);
    for (size_t i = 0; i < count; i++) {
        buffer_append_byte(out, ' ');
        buffer_append_number(out, numbers[i]);
    }
    buffer_append_byte(out, ' ');
}

#define start_line(out, label, ...) \
    append_numbers((out), (label), (uint64_t[]){ __VA_ARGS__ }, ARRAY_LEN(((uint64_t[]){ __VA_ARGS__ })))

static void append_outcome(struct buffer *out, const struct outcome *outcome)
{
    start_line(out, "counts", outcome->lines, outcome->warning_count, outcome->samples_seen,
               outcome->lost_samples);
    for (size_t i = 0; i < MIN_OF(outcome->warning_count, WARNINGS_KEPT); i++) {
        start_line(out, outcome->warnings[i].problem, outcome->warnings[i].line);
        buffer_append_string(out, outcome->warnings[i].excerpt);
    }
    vector_for_each (note, &outcome->notes) {
        start_line(out, note->kind->before, note->count);
        buffer_append_string(out, note->item);
    }
    if (outcome->loss)
        start_line(out, outcome->loss->message, outcome->loss->line);
}

/* From the leaf to the root, which is the event. */
static void append_stack(struct buffer *out, const struct profile *profile, uint32_t node)
{
    const struct stack_node *nodes = profile->tree.nodes.items;

    for (; node != STACK_NONE && node != STACK_ROOT; node = nodes[node].parent) {
        buffer_append(out, name_table_get(profile->names, nodes[node].frame));
        /* Frames of one name may differ in their fields, and then have different ids. */
        buffer_append_byte(out, '#');
        buffer_append_number(out, nodes[node].frame);
        buffer_append_byte(out, ';');
    }
}

/* Nodes are numbered in the order in which they are first met, and one worker meets them in that of the
 * input. */
static void append_profile(struct buffer *out, const struct profile *profile)
{
    vector_for_each (event, &profile->events.events) {
        start_line(out, "event", event->name, event->first.offset, event->seen, event->weight,
                   event->is_chosen);
        buffer_append_string(out, event->refusal ? event->refusal : "");
    }
    for (uint32_t node = 0; node < profile->tree.nodes.len; node++) {
        const struct tally *tally = stack_tree_tally(&profile->tree, node);

        if (tally) {
            start_line(out, "stack", tally->weight, tally->millionths, tally->samples);
            append_stack(out, profile, node);
        }
    }
    vector_for_each (timeline, &profile->timelines) {
        for (size_t i = 0; i < timeline->len; i++) {
            const struct timed_sample *sample = &timeline->samples[i];

            start_line(out, "sample", sample->time, sample->offset, sample->len, sample->weight,
                       sample->labels, (uint32_t)sample->cpu, sample->time_digits, sample->kind);
            append_stack(out, profile, sample->node);
        }
    }
}

void result_text_append(struct buffer *out, const struct input_result *result)
{
    /* Where an input has two reasons to be refused, either may be found first. */
    if (result->outcome.refusal) {
        buffer_append_string(out, "refused");
        return;
    }
    buffer_append_string(out, result->format ? result->format->name : "empty");
    append_outcome(out, &result->outcome);
    append_profile(out, result->profile);
}
