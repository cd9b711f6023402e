#include "formats/stacks/stacks_map.h"

/* Only after an entry's value, since the end of a chunk must not pass for that of a cut input. */
size_t stacks_map_find_boundary(struct slice lines)
{
    for (struct slice rest = lines; rest.len;) {
        struct slice line = slice_trim_start(take_line(&rest)), value;

        if (is_one_of(slice_first(line), ",])") && bpftrace_cut_value(&line, &value) && rest.len)
            return lines.len - rest.len;
    }
    return 0;
}

/* Adds the keys of a line, and returns whether one is empty, as a stack with no frames is. */
static bool add_keys(struct stacks_record *record, struct slice text)
{
    bool has_empty = slice_cut_suffix(&text, ",");

    for (const char *comma = text.data; comma;) {
        comma = slice_find(text, ", ");

        struct slice key = slice_trim(comma ? slice_between(text.data, comma) : text);
        if (key.len)
            stacks_record_add_key(record, key);
        has_empty |= !key.len;
        text = comma ? slice_from(comma + 2, text) : text;
    }
    return has_empty;
}

static bool looks_like_frame(struct slice line)
{
    return slice_take_last_while(&line, is_digit).len && slice_last(line) == '+';
}

static void pass_line(struct stacks_record *record, struct slice line)
{
    struct slice rest = line, value;
    uint64_t count;

    if (slice_cut_prefix(&rest, "Lost ") && slice_to_number(slice_take_word(&rest), &count) &&
        slice_is(rest, " events"))
        outcome_add_lost_samples(&record->collector->outcome, count);
    else if (slice_first(line) == '@' && line_cursor_is_unterminated(&record->cursor) &&
             !slice_find_byte(line, ':'))
        stacks_record_lose(record);
    else if (looks_like_frame(line) ||
             (is_one_of(slice_first(line), ",]") && bpftrace_cut_value(&rest, &value)))
        stacks_record_warn(record, "part of a stack belongs to no map", line);
}

static void end_entry(struct stacks_record *record, struct slice map, struct slice value, struct slice line)
{
    const char *total = slice_find(value, "total ");

    /* stats() prints the count, the mean and the sum, in either of two notations. */
    if (total) {
        value = slice_from(total + strlen("total "), value);
        slice_cut_prefix(&value, "= ");
        slice_cut_suffix(&value, " }");
    }
    if (slice_all(value, is_digit))
        stacks_record_count(record, map, value, false);
    else if (line_cursor_is_unterminated(&record->cursor))
        stacks_record_lose(record);
    else
        stacks_record_warn(record, "a stack is left out, as its value is no count or sum", line);
}

/* Reads the lines after the first, which has the keys `opening`. */
static bool read_entry(struct stacks_record *record, struct slice map, struct slice opening)
{
    struct line_cursor *cursor = &record->cursor;
    bool is_tuple = slice_is(opening, "(");

    if (!is_tuple)
        add_keys(record, opening);
    for (stacks_record_take_known_frames(record); stacks_record_goes_on(record);
         stacks_record_take_known_frames(record)) {
        struct line_cursor before = *cursor;
        struct slice whole = line_cursor_take(cursor), line = slice_trim_start(whole), keys = line, value;

        if (bpftrace_take_map(&keys).len) {
            stacks_record_warn(record, "the stack above this line has no value", line);
            *cursor = before;
            return true;
        }
        if (!is_one_of(slice_first(line), ",])")) {
            if (line.len && !stacks_is_chatter(line) && !slice_starts_with(line, "Lost "))
                stacks_record_add_frame(record, whole);
            continue;
        }
        stacks_record_end_stack(record);

        bool is_last = bpftrace_cut_value(&keys, &value);
        if (is_last && (is_tuple || slice_is(keys, ")")))
            slice_cut_suffix(&keys, ")");
        if (line.data[0] == ')' && slice_starts_with(buffer_slice(&record->keys), "("))
            buffer_drop(&record->keys, 1);
        add_keys(record, keys);
        if (is_last) {
            end_entry(record, map, value, line);
            return true;
        }
    }
    if (line_cursor_is_starved(cursor))
        return false;
    if (!record->collector->outcome.refusal)
        stacks_record_lose(record);
    return true;
}

bool stacks_map_read(void *self)
{
    struct stacks_record *record = self;

    stacks_record_start(record);

    struct slice line = slice_trim_start(line_cursor_take(&record->cursor)), keys = line, value;
    struct slice map = bpftrace_take_map(&keys);
    if (!map.len)
        pass_line(record, line);
    else if (!bpftrace_cut_value(&keys, &value))
        return read_entry(record, map, keys);
    else if (add_keys(record, keys))
        end_entry(record, map, value, line);
    else
        stacks_record_pass_row(record);
    return true;
}
