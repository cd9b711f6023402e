#include "store/record.h"

#include "base/hash.h"
#include "store/coding.h"
#include "store/entry.h"
#include "store/percent_code.h"

#define LABEL_MAX 200
#define CHECKSUM_SIZE sizeof(uint64_t)

void record_deinit(struct record *record)
{
    vector_deinit(&record->events);
    vector_deinit(&record->stacks);
}

static int compare_nodes(const void *left, const void *right)
{
    return ORDER_OF(((const struct record_stack *)left)->node, ((const struct record_stack *)right)->node);
}

/* The weight of every sample, if all have the same; else 0. */
static uint64_t common_period(const struct record_stack *stacks, size_t count)
{
    uint64_t period = count && stacks->samples ? stacks->weight / stacks->samples : 0, weight;

    for (size_t i = 0; period && i < count; i++) {
        if (__builtin_mul_overflow(period, stacks[i].samples, &weight) || weight != stacks[i].weight)
            return 0;
    }
    return period;
}

static void encode_stacks(struct record_event *event, struct record_stack *stacks, struct buffer *out)
{
    uint64_t period = common_period(stacks, event->len);

    qsort(stacks, event->len, sizeof(*stacks), compare_nodes);
    event->weight = event->samples = 0;
    coding_put_number(out, period);
    for (size_t i = 0; i < event->len; i++) {
        coding_put_number(out, stacks[i].node - (i ? stacks[i - 1].node : 0));
        coding_put_number(out, stacks[i].samples);
        if (!period)
            coding_put_number(out, stacks[i].weight);
        event->weight += stacks[i].weight;
        event->samples += stacks[i].samples;
    }
}

static void put_unit(struct buffer *out, struct weight_unit unit)
{
    coding_put_number(out, unit.kind);
    if (unit.kind != UNIT_UNKNOWN)
        coding_put_text(out, unit.name);
}

void record_pack(struct record *record, struct buffer *out)
{
    CLEANUP(buffer_deinit) struct buffer stacks = { 0 };
    size_t start = out->len;

    vector_for_each (event, &record->events) {
        if (!event->len)
            continue;
        stacks.len = 0;
        encode_stacks(event, record->stacks.items + event->first, &stacks);
        coding_put_text(out, event->label);
        coding_put_number(out, event->flags);
        put_unit(out, event->units.first);
        put_unit(out, event->units.second);
        coding_put_number(out, event->weight);
        coding_put_number(out, event->samples);
        coding_put_text(out, buffer_slice(&stacks));
    }

    uint64_t checksum = hash_slice(slice_skip(buffer_slice(out), start));
    buffer_append(out, (struct slice){ (const char *)&checksum, CHECKSUM_SIZE });
}

static struct weight_unit take_unit(struct bytes *bytes)
{
    enum unit_kind kind = coding_take_below(bytes, UNIT_BYTES + 1);

    return kind == UNIT_UNKNOWN ? (struct weight_unit){ 0 }
                                : (struct weight_unit){ kind, coding_take_text(bytes) };
}

static bool decode_stacks(struct record *record, struct record_event *event, struct slice text,
                          size_t node_count)
{
    struct bytes bytes = { text };
    uint64_t period = coding_take_number(&bytes), node = 0, weight = 0, samples = 0;
    bool overflows = false;

    vector_reserve(&record->stacks, record->stacks.len + text.len / 2 + 1);
    while (bytes.rest.len && !bytes.is_short) {
        struct record_stack *stack = &record->stacks.items[record->stacks.len++];

        node += coding_take_below(&bytes, node_count - node);
        stack->node = (uint32_t)node;
        stack->samples = coding_take_number(&bytes);
        if (period)
            overflows |= __builtin_mul_overflow(period, stack->samples, &stack->weight);
        else
            stack->weight = coding_take_number(&bytes);
        overflows |= __builtin_add_overflow(weight, stack->weight, &weight);
        overflows |= __builtin_add_overflow(samples, stack->samples, &samples);
    }
    event->len = record->stacks.len - event->first;
    return !bytes.is_short && !overflows && weight == event->weight && samples == event->samples;
}

bool record_unpack(struct record *record, struct slice bytes, size_t node_count)
{
    if (bytes.len < CHECKSUM_SIZE)
        return false;

    struct bytes rest = { slice_head(bytes, bytes.len - CHECKSUM_SIZE) };
    if (number_at(bytes, rest.rest.len, CHECKSUM_SIZE) != hash_slice(rest.rest))
        return false;
    record->events.len = record->stacks.len = 0;
    while (rest.rest.len) {
        struct record_event event = { .label = coding_take_text(&rest), .first = record->stacks.len };

        event.flags = (unsigned)coding_take_number(&rest);
        event.units.first = take_unit(&rest);
        event.units.second = take_unit(&rest);
        event.weight = coding_take_number(&rest);
        event.samples = coding_take_number(&rest);

        struct slice stacks = coding_take_text(&rest);
        /* A label becomes the name of a file. */
        if (rest.is_short || !percent_is_encoded(event.label) ||
            (node_count && !decode_stacks(record, &event, stacks, node_count)))
            return false;
        vector_push(&record->events, event);
    }
    return true;
}

void record_append_label(struct buffer *out, struct slice name)
{
    size_t start = out->len;
    char hash[33];

    percent_encode(out, name);
    if (out->len - start <= LABEL_MAX)
        return;
    entry_hash(slice_skip(buffer_slice(out), start), hash);
    out->len = start + LABEL_MAX;
    buffer_append_string(out, hash);
}
