#include "formats/perf/perf_header.h"

#include "base/decimal.h"
#include "base/macros.h"
#include "formats/perf/perf_header_frame.h"
#include "profile/sample.h"

/* The columns of a field and of the space before it. */
#define ID_SPAN 6
#define PERIOD_SPAN 11
/* Other tools print whole thread names, and perf those of kernel workers. */
#define LONG_COMM_MAX 128
#define FIELDS_MAX (LONG_COMM_MAX + 128)

static bool parse_id(struct slice text, int32_t *id)
{
    uint64_t number;

    if (slice_is(text, "-1")) {
        *id = -1;
        return true;
    }
    if (!slice_to_number(text, &number) || number > INT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

static bool parse_cpu(struct slice word, int32_t *cpu)
{
    if (!slice_cut_prefix(&word, "[") || !slice_cut_suffix(&word, "]"))
        return false;
    if (slice_is(word, "-01"))
        word = SLICE("-1");
    return parse_id(word, cpu);
}

static bool parse_ids(struct slice word, int32_t *pid, int32_t *tid)
{
    if (parse_id(word, tid))
        return true;

    const char *slash = slice_find_byte(word, '/');
    return slash && parse_id(slice_between(word.data, slash), pid) &&
           parse_id(slice_between(slash + 1, slice_end(word)), tid);
}

static bool is_misc_letter(char c)
{
    return is_one_of(c, "KUHGgMESp");
}

static bool is_time_of_day_byte(char c)
{
    return is_digit(c) || is_one_of(c, "-:.");
}

static void cut_time_of_day(struct slice *fields)
{
    struct slice rest = *fields;
    struct slice clock = slice_take_last_word(&rest), date = slice_take_last_word(&rest);

    if (date.len == 10 && date.data[4] == '-' && slice_all(date, is_time_of_day_byte) && clock.len >= 8 &&
        clock.data[2] == ':' && slice_all(clock, is_time_of_day_byte))
        *fields = rest;
}

static void cut_misc(struct slice *fields, size_t blanks_after)
{
    struct slice rest = *fields;
    struct slice misc = slice_take_last_word(&rest);

    if (misc.len > 6 || !slice_all(misc, is_misc_letter))
        return;

    struct slice earlier = rest;
    struct word before = take_last_word(&earlier);
    int32_t id;
    if ((before.text.len && misc.len + blanks_after > 6) || parse_cpu(before.text, &id) ||
        (before.span >= ID_SPAN - 1 && parse_ids(before.text, &id, &id)))
        *fields = rest;
}

/* perf script -L prints a comm 8 wide and a cpu 3 wide, with no brackets. */
static bool is_latency_cpu(struct word cpu, struct slice before)
{
    if (cpu.span != 4)
        return false;

    struct word ids = take_last_word(&before);
    int32_t id;
    return before.len == 8 && ids.span >= ID_SPAN && parse_ids(ids.text, &id, &id);
}

/* Reads what stands before the time or the period: comm, ids, cpu, misc and time of day. */
static void parse_task(struct perf_header *header, struct slice fields, bool trust_widths)
{
    size_t blanks_after = slice_take_last_while(&fields, is_blank).len;

    /* Most headers have no time of day and no misc flags, and their last bytes show that cheaply. */
    if (fields.len >= 19 && is_digit(slice_last(fields)) && slice_find_byte(fields, ':'))
        cut_time_of_day(&fields);
    slice_take_last_while(&fields, is_blank);
    if (slice_last(fields) > '9' && slice_last(fields) != ']')
        cut_misc(&fields, blanks_after);

    struct slice rest = fields;
    struct word word = take_last_word(&rest);
    header->pid = header->tid = header->cpu = ID_UNKNOWN;
    if (parse_cpu(word.text, &header->cpu) ||
        (is_latency_cpu(word, rest) && parse_id(word.text, &header->cpu))) {
        fields = rest;
        word = take_last_word(&rest);
    }

    int32_t pid = ID_UNKNOWN, tid;
    if ((word.span >= ID_SPAN || (!trust_widths && rest.len)) && parse_ids(word.text, &pid, &tid)) {
        header->pid = pid;
        header->tid = tid;
        fields = rest;
    }
    slice_take_last_while(&fields, is_blank);
    header->comm_end = fields.len;
    header->comm = slice_trim(fields);
}

bool perf_header_is_padded(const struct perf_header *header)
{
    return header->comm_end == PERF_COMM_MAX + 1 && header->comm.len <= PERF_COMM_MAX;
}

void perf_header_find_frame(struct perf_header *header)
{
    if (!header->rest.len || header->is_record) {
        header->frame = SLICE("");
        return;
    }

    bool is_tracepoint =
        !header->period.len && perf_header_is_padded(header) && slice_find_byte(header->event, ':');
    header->frame = perf_find_one_line_frame(header->rest, is_tracepoint);
}

static bool is_event(struct slice word)
{
    return word.len > 1 && slice_last(word) == ':';
}

static void parse_after_time(struct perf_header *header, struct slice text)
{
    struct slice rest = text;
    struct word word = take_first_word(&rest);

    header->period = header->event = SLICE("");
    header->is_record = slice_starts_with(word.text, "PERF_RECORD_");
    if (slice_all(word.text, is_digit)) {
        struct word next = take_first_word(&rest);

        if (is_event(next.text) || !is_address(word)) {
            header->period = word.text;
            text = slice_between(slice_end(word.text), slice_end(text));
            word = next;
        }
    }
    if (is_event(word.text)) {
        header->event = slice_head(word.text, word.text.len - 1);
        text = rest;
    }
    header->rest = text;
    perf_header_find_frame(header);
}

static struct slice skip_guest_field(struct slice line, const char *label)
{
    struct slice rest = line;

    if (!slice_cut_prefix(&rest, label))
        return line;
    slice_take_while(&rest, is_blank);
    return slice_take_while(&rest, is_digit).len && slice_cut_prefix(&rest, " ") ? rest : line;
}

static struct slice skip_guest(struct slice line)
{
    if (LIKELY(slice_first(line) != 'V'))
        return line;
    return skip_guest_field(skip_guest_field(line, "VM:"), "VCPU:");
}

/* Tries the colon that follows `fields` as the end of the time. */
static bool parse_up_to_time(struct perf_header *header, struct slice fields, bool trust_widths)
{
    const char *colon = slice_end(fields);
    size_t decimals = slice_take_last_while(&fields, is_digit).len;

    if (!decimals || !slice_cut_suffix(&fields, ".") || !slice_take_last_while(&fields, is_digit).len ||
        (fields.len && !is_blank(slice_last(fields))))
        return false;
    header->time = slice_between(slice_end(fields), colon);
    parse_task(header, fields, trust_widths);

    bool has_ids = header->tid != ID_UNKNOWN;
    if (header->comm.len <= PERF_COMM_MAX)
        return has_ids || decimals >= 6;
    /* An older simpleperf does not pad the microseconds. */
    return has_ids && (decimals >= 6 || header->cpu != ID_UNKNOWN) && header->comm.len <= LONG_COMM_MAX &&
           header->comm.data[0] != '#';
}

bool perf_header_parse_timed(struct perf_header *header, struct slice line, bool trust_widths)
{
    line = skip_guest(line);

    struct slice unseen = slice_head(slice_trim_start(line), FIELDS_MAX);
    const char *comm_start = unseen.data;
    bool is_found = false;

    for (const char *colon; (colon = slice_find_byte(unseen, ':'));) {
        struct perf_header later;
        struct perf_header *candidate = is_found ? &later : header;

        unseen = slice_between(colon + 1, slice_end(unseen));
        if ((colon + 1 < slice_end(line) && !is_blank(colon[1])) ||
            !parse_up_to_time(candidate, slice_between(line.data, colon), trust_widths))
            continue;
        if (is_found && (later.comm.len > PERF_COMM_MAX || later.tid == ID_UNKNOWN))
            break;
        *header = *candidate;
        is_found = true;
        /* Otherwise this time could be part of a comm. */
        if (colon - comm_start >= PERF_COMM_MAX)
            break;
    }
    if (!is_found)
        return false;
    header->has_fields = true;
    parse_after_time(header, slice_between(slice_end(header->time) + 1, slice_end(line)));
    return true;
}

bool perf_header_read_time(const struct perf_header *header, uint64_t *nanoseconds)
{
    struct slice time = header->time;

    if (!decimal_parse_seconds(time, nanoseconds))
        return false;

    /* The older simpleperf, which alone puts two tabs after the time, prints 1.000012 as 1.12. */
    if (UNLIKELY(header->period.len && header->period.data == slice_end(time) + 3 &&
                 !memcmp(slice_end(time), ":\t\t", 3))) {
        struct slice digits = slice_take_last_while(&time, is_digit);
        uint64_t microseconds;

        if (digits.len < 6 && slice_to_number(digits, &microseconds))
            *nanoseconds =
                *nanoseconds / NANOSECONDS_PER_SECOND * NANOSECONDS_PER_SECOND + microseconds * 1000;
    }
    return true;
}

/* With no time between them, only widths tell a period from an id. */
static bool is_period(struct word last, struct slice before)
{
    struct word previous = take_last_word(&before);
    int32_t id;

    if (!slice_all(last.text, is_digit))
        return false;
    if (last.span >= PERIOD_SPAN || parse_cpu(previous.text, &id))
        return true;
    return last.span != ID_SPAN && last.span != ID_SPAN + 2 && previous.span >= ID_SPAN - 1 && before.len &&
           parse_ids(previous.text, &id, &id);
}

static bool parse_untimed_fields(struct perf_header *header, struct slice fields, bool trust_widths)
{
    struct slice before = fields;
    struct word last = take_last_word(&before);

    /* A number at the line's start that is padded wider than a period is a comm of digits, or the id after an
     * empty comm. */
    if (is_period(last, before) && (before.len || last.span < PERF_ADDRESS_SPAN)) {
        header->period = last.text;
        parse_task(header, before, true);
        if (header->tid == ID_UNKNOWN && last.span < PERIOD_SPAN)
            parse_task(header, before, false);
    } else {
        header->period = SLICE("");
        parse_task(header, fields, trust_widths);
    }
    return header->comm.len <= PERF_COMM_MAX;
}

static bool parse_with_event(struct perf_header *header, struct slice line, bool trust_widths)
{
    bool is_found = false;

    for (struct slice rest = line; rest.len && line.len - rest.len < FIELDS_MAX;) {
        struct slice fields = slice_between(line.data, rest.data);
        struct slice word = slice_take_word(&rest);
        struct perf_header candidate = { .is_record = slice_starts_with(word, "PERF_RECORD_") };

        if ((!is_event(word) && !candidate.is_record) ||
            !parse_untimed_fields(&candidate, fields, trust_widths))
            continue;
        /* A comm can hold a word that ends in a colon, as in "sshd: user". */
        if (is_found && (header->tid != ID_UNKNOWN || candidate.tid == ID_UNKNOWN))
            break;
        candidate.event = slice_head(word, word.len - 1);
        candidate.rest = rest;
        *header = candidate;
        is_found = true;
    }
    return is_found;
}

static bool parse_without_event(struct perf_header *header, struct slice line)
{
    struct slice fields = line;

    *header = (struct perf_header){ .event = SLICE("") };
    for (struct slice rest = line; rest.len && line.len - rest.len < FIELDS_MAX;) {
        const char *before = rest.data;

        if (is_address(take_first_word(&rest))) {
            fields = slice_between(line.data, before);
            break;
        }
    }
    header->rest = slice_skip(line, fields.len);
    return fields.len < FIELDS_MAX && slice_last(fields) != ':' && parse_untimed_fields(header, fields, true);
}

bool perf_header_parse_untimed(struct perf_header *header, struct slice line, bool trust_widths)
{
    line = skip_guest(line);

    bool is_plain = parse_without_event(header, line);
    if (!is_plain || header->tid == ID_UNKNOWN) {
        if (!parse_with_event(header, line, trust_widths) && !is_plain)
            return false;
    }
    header->time = SLICE("");
    header->has_fields = header->rest.len < line.len;
    perf_header_find_frame(header);
    if (!header->has_fields && !header->frame.len)
        header->frame = slice_trim(line);
    return true;
}
