#include "formats/perf/perf_header_memo.h"

#include "base/hash.h"
#include "base/lanes.h"
#include "profile/sample.h"

/* Whether a longer number is an id depends on its value. */
#define ID_DIGITS_MAX 9

/* Picks a slot by hashing the comm and the width of the period, which follows the first colon. */
static struct header_form *slot_of(struct perf_header_memo *memo, struct slice line, const char *colon)
{
    lanes start = lanes_load(line.data);
    uint64_t halves[2], blanks = 0;

    start &= ~(lanes)lanes_are_digits(start);
    memcpy(halves, &start, sizeof(halves));
    if (slice_end(line) - colon >= LANE_COUNT)
        blanks = lanes_mask((lane_flags)(lanes_load(colon) == ' '));
    return &memo->forms[hash_number(halves[0] + halves[1] * 31 + blanks) % ARRAY_LEN(memo->forms)];
}

static bool has_form(struct slice line, struct slice form)
{
    if (!form.len || line.len < form.len || (line.len > form.len && !is_blank(line.data[form.len])))
        return false;

    lane_flags fits = ~(lane_flags){ 0 };
    for (size_t at = 0; at < form.len; at += LANE_COUNT) {
        size_t start = MIN_OF(at, form.len - LANE_COUNT);
        lanes ours = lanes_load(line.data + start), theirs = lanes_load(form.data + start);

        fits &= (lane_flags)(ours == theirs) | (lanes_are_digits(ours) & lanes_are_digits(theirs));
    }
    return lanes_mask(fits) == 0xffff;
}

static struct slice same_columns(const struct header_form *form, struct slice field, struct slice line)
{
    return field.len ? (struct slice){ line.data + (field.data - form->text.data), field.len } : SLICE("");
}

static int32_t id_of(struct slice digits)
{
    int32_t id = 0;

    for (size_t i = 0; i < digits.len; i++)
        id = id * 10 + (digits.data[i] - '0');
    return digits.len ? id : ID_UNKNOWN;
}

static void recall(const struct header_form *form, struct perf_header *header, struct slice line)
{
    header->comm = same_columns(form, form->header.comm, line);
    header->comm_end = form->header.comm_end;
    header->pid = id_of(same_columns(form, form->pid, line));
    header->tid = id_of(same_columns(form, form->tid, line));
    header->cpu = id_of(same_columns(form, form->cpu, line));
    header->time = same_columns(form, form->header.time, line);
    header->period = same_columns(form, form->header.period, line);
    header->event = same_columns(form, form->header.event, line);
    header->rest = slice_skip(line, form->text.len);
    header->has_fields = true;
    header->is_record = false;
    perf_header_find_frame(header);
}

/* Whether other digits could change how the fields are read: -1 is an id, but -2 or a huge number is not. */
static bool depends_on_values(struct slice fields)
{
    size_t digits = 0;

    for (size_t i = 0; i < fields.len; i++) {
        digits = is_digit(fields.data[i]) ? digits + 1 : 0;
        if (digits > ID_DIGITS_MAX || (fields.data[i] == '-' && (!i || !is_word_byte(fields.data[i - 1]))))
            return true;
    }
    return false;
}

static bool is_not_digit(char c)
{
    return !is_digit(c);
}

static struct slice take_id(struct slice *fields, int32_t id)
{
    if (id == ID_UNKNOWN)
        return SLICE("");
    slice_take_while(fields, is_not_digit);
    return slice_take_while(fields, is_digit);
}

static void remember(struct header_form *form, const struct perf_header *header, struct slice line,
                     const char *colon)
{
    struct slice fields = slice_between(line.data, header->time.data);

    /* A time that is this near the start could be part of a comm, which only later fields can tell. */
    if (header->is_record || !header->event.len || slice_end(header->time) != colon ||
        colon - slice_trim_start(line).data < PERF_COMM_MAX || depends_on_values(fields))
        return;
    fields = slice_skip(fields, header->comm_end);
    form->text = slice_between(line.data, header->rest.data);
    form->header = *header;
    form->pid = take_id(&fields, header->pid);
    form->tid = take_id(&fields, header->tid);
    form->cpu = take_id(&fields, header->cpu);
}

bool perf_header_memo_parse(struct perf_header_memo *memo, struct perf_header *header, struct slice line,
                            bool trust_widths)
{
    const char *colon = slice_find_byte(line, ':');

    if (!colon || line.len < LANE_COUNT)
        return perf_header_parse_timed(header, line, trust_widths);

    struct header_form *form = slot_of(memo, line, colon);
    if (has_form(line, form->text)) {
        recall(form, header, line);
        return true;
    }
    if (!perf_header_parse_timed(header, line, trust_widths))
        return false;
    remember(form, header, line, colon);
    return true;
}
