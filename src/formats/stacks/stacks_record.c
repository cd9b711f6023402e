#include "formats/stacks/stacks_record.h"

#include "base/lanes.h"
#include "base/threshold.h"

#define NANOSECONDS_PER_MICROSECOND 1000
#define LINES_AT_ONCE THRESHOLD(24, 2)

void stacks_record_deinit(struct stacks_record *record)
{
    vector_deinit(&record->frames);
    buffer_deinit(&record->keys);
    buffer_deinit(&record->scratch);
}

static uint64_t line_number(const struct stacks_record *record, uint64_t line)
{
    return record->log_lines ? record->log_lines[line - 1] : line;
}

void stacks_record_start(struct stacks_record *record)
{
    record->sample = line_cursor_sample(&record->cursor);
    record->sample.line = line_number(record, record->sample.line);
    record->frames.len = record->keys.len = record->stack_count = record->first_len = record->ended_len = 0;
    record->has_keys = false;
}

/* The layout decides which lines are frames, and how they are named. */
static uint32_t key_variant(const struct stacks_layout *layout)
{
    return KEY_AGGREGATED_FRAME +
           2 * KEY_KIND_END * (layout->tracer + TRACER_COUNT * (uint32_t)layout->frame_indent);
}

/* Lines that differ only in a hex offset are one frame. One key for them all keeps the cache small. */
static ALWAYS_INLINE struct frame_key key_of(struct slice line, uint32_t variant)
{
    const size_t sign_len = strlen("+0x");

    if (line.len >= LANE_COUNT + sign_len) {
        size_t digits = lanes_count_last(lanes_mask(lanes_are_hex(lanes_load(slice_end(line) - LANE_COUNT))));

        if (digits && !memcmp(slice_end(line) - digits - sign_len, "+0x", sign_len)) {
            line.len -= digits + sign_len;
            variant += KEY_KIND_END;
        }
    }
    return frame_key_make(line, variant);
}

/* Makes the keys of the next lines, up to a blank one, and fetches their entries while it does. `ends` gets
 * where each line ends, after its line end. */
static size_t prepare_keys(const struct stacks_record *record, struct frame_key *keys, const char **ends)
{
    const struct frame_cache *cache = &record->collector->cache;
    const uint32_t variant = key_variant(record->layout);
    struct slice rest = record->cursor.rest;
    size_t count = 0;

    for (; count < LINES_AT_ONCE && rest.len && rest.data[0] != '\n'; count++) {
        struct slice line = slice_between(rest.data, memchr(rest.data, '\n', rest.len));

        keys[count] = key_of(line, variant);
        frame_cache_prefetch(cache, keys[count]);
        rest = slice_skip(rest, line.len + 1);
        ends[count] = rest.data;
    }
    for (size_t i = 0; i < count; i++)
        frame_cache_prefetch_list(cache, keys[i]);
    return count;
}

void stacks_record_take_known_frames(struct stacks_record *record)
{
    const struct frame_cache *cache = &record->collector->cache;
    struct line_cursor *cursor = &record->cursor;
    struct frame_key keys[LINES_AT_ONCE];
    const char *ends[LINES_AT_ONCE];

    for (size_t taken = LINES_AT_ONCE; taken == LINES_AT_ONCE && stacks_record_goes_on(record);) {
        size_t count = prepare_keys(record, keys, ends);
        const struct frame_list *known;

        vector_reserve(&record->frames, record->frames.len + count);
        for (taken = 0; taken < count && (known = frame_cache_find(cache, keys[taken])); taken++)
            record->frames.items[record->frames.len + taken] =
                (struct stacks_frame){ known->ids[0], known->ids[1], known->ids[2] };
        if (taken)
            cursor->rest = slice_from(ends[taken - 1], cursor->rest);
        record->frames.len += taken;
        cursor->lines_passed += taken;
    }
}

void stacks_record_add_frame(struct stacks_record *record, struct slice whole)
{
    struct collector *collector = record->collector;
    struct stacks_frame frame =
        stacks_name_frame(collector, record->layout->tracer, slice_trim_start(whole), &record->scratch);
    struct slice untrimmed = slice_between(whole.data, record->cursor.rest.data - 1);
    struct frame_key key = key_of(untrimmed, key_variant(record->layout));

    if (!frame_cache_find(&collector->cache, key))
        frame_cache_add(&collector->cache, key,
                        (uint32_t[]){ frame.as_user, frame.as_kernel, frame.proves_kernel }, 3);
    vector_push(&record->frames, frame);
}

void stacks_record_end_stack(struct stacks_record *record)
{
    if (record->frames.len == record->ended_len)
        return;
    if (!record->stack_count++)
        record->first_len = record->frames.len;
    record->ended_len = record->frames.len;
}

void stacks_record_add_key(struct stacks_record *record, struct slice key)
{
    if (record->has_keys)
        buffer_append_string(&record->keys, ", ");
    buffer_append(&record->keys, key);
    record->has_keys = true;
}

bool stacks_record_goes_on(struct stacks_record *record)
{
    struct outcome *outcome = &record->collector->outcome;
    const struct line_cursor *cursor = &record->cursor;

    if (UNLIKELY(record->frames.len > DEPTH_LIMIT))
        outcome_refuse(outcome, record->sample.line, DEPTH_LIMIT_MESSAGE);
    if (UNLIKELY(cursor->chunk->offset + line_cursor_len_passed(cursor) - record->sample.offset >
                 SAMPLE_LIMIT))
        outcome_refuse(outcome, record->sample.line, SAMPLE_LIMIT_MESSAGE);
    return cursor->rest.len && !outcome->refusal;
}

/* How many frames from the leaf are known to be the kernel's. */
static size_t kernel_len(const struct stacks_frame *frames, size_t len)
{
    while (len && !frames[len - 1].proves_kernel)
        len--;
    return len;
}

static void push_stack(id_vector *ids, const struct stacks_frame *frames, size_t len, size_t in_kernel)
{
    uint32_t *out = ids->items + ids->len;

    for (size_t i = 0; i < len; i++)
        out[i] = i < in_kernel ? frames[i].as_kernel : frames[i].as_user;
    ids->len += len;
}

/* The text does not say which of two stacks is the kernel's. It is the first, unless only the second proves
 * to be. */
static void order_frames(struct stacks_record *record)
{
    id_vector *ids = &record->collector->frames;
    const struct stacks_frame *first = record->frames.items;
    size_t len = record->frames.len;

    ids->len = 0;
    if (!len)
        return;
    vector_reserve(ids, len);
    stacks_record_end_stack(record);
    if (record->stack_count != 2) {
        push_stack(ids, first, len, kernel_len(first, len));
        return;
    }

    const struct stacks_frame *second = first + record->first_len;
    size_t first_len = record->first_len, second_len = len - first_len;
    bool second_is_kernel = kernel_len(second, second_len);

    if (second_is_kernel && !kernel_len(first, first_len)) {
        push_stack(ids, second, second_len, second_len);
        push_stack(ids, first, first_len, 0);
    } else {
        push_stack(ids, first, first_len, first_len);
        push_stack(ids, second, second_len, second_is_kernel ? second_len : 0);
    }
}

static void weigh(struct stacks_record *record, struct added_sample *added, struct slice digits)
{
    struct outcome *outcome = &record->collector->outcome;
    enum weight asked = record->collector->options->weight;
    struct tally *amount = &added->sample.amount;
    bool fits = slice_to_number(digits, &amount->weight);

    amount->samples = MAX_OF(amount->weight, 1);
    if (record->layout->measure != MEASURE_MICROSECONDS_OFF_CPU) {
        added->unit =
            record->layout->measure == MEASURE_SAMPLES ? UNIT_OF_SAMPLES : (struct weight_unit){ 0 };
        added->why_no_time = "the tracer does not say that its sums are times";
    } else if (asked == WEIGHT_SAMPLES) {
        outcome_refuse(outcome, added->sample.line,
                       "--weight=samples needs counts, and offcputime prints only times");
    } else if (asked == WEIGHT_TIME) {
        added->unit = (struct weight_unit){ UNIT_NANOSECONDS, SLICE("off-CPU") };
        fits = fits && !__builtin_mul_overflow(amount->weight, NANOSECONDS_PER_MICROSECOND, &amount->weight);
    } else {
        added->unit = (struct weight_unit){ UNIT_EVENTS, SLICE("microseconds") };
    }
    if (!fits)
        outcome_refuse(outcome, added->sample.line, WEIGHT_LIMIT_MESSAGE);
}

void stacks_record_count(struct stacks_record *record, struct slice event, struct slice digits, bool is_whole)
{
    static const struct note_kind unclosed = { "a count may be cut short in ", ", which has no line end",
                                               SEVERITY_CAVEAT };
    struct collector *collector = record->collector;
    struct added_sample added = { record->sample, event };

    if (!is_whole && line_cursor_is_unterminated(&record->cursor))
        outcome_note(&collector->outcome, &unclosed, "last line of aggregated stacks", 1);
    if (record->has_keys)
        added.comm = buffer_slice(&record->keys);
    weigh(record, &added, digits);
    order_frames(record);
    collector->outcome.has_frames = true;
    collector_add(collector, &added, collector->frames.items, collector->frames.len);
}

void stacks_record_warn(struct stacks_record *record, const char *problem, struct slice line)
{
    outcome_warn(&record->collector->outcome, line_number(record, record->cursor.lines_passed), problem,
                 line);
}

void stacks_record_lose(struct stacks_record *record)
{
    outcome_lose(&record->collector->outcome, line_number(record, record->cursor.lines_passed),
                 line_cursor_is_unterminated(&record->cursor)
                     ? HALF_LINE_MESSAGE
                     : "text ends before the count of its last stack, which is dropped");
}

void stacks_record_pass_row(struct stacks_record *record)
{
    static const struct note_kind stackless = { "some maps or aggregations have no stacks, so ",
                                                " did not count" };

    outcome_note(&record->collector->outcome, &stackless, "of their rows", 1);
}
