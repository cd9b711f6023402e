#include "formats/jstack/jstack_log.h"

#include "formats/jstack/jstack_line.h"

/* Whether `text`, which starts with a quote, is a quoted field of the prefix, as in `"web" "main" #1`. */
static bool is_quoted_field(struct slice text)
{
    struct slice rest = slice_skip(text, 1), field = slice_take_until(&rest, '"');
    struct slice gap = slice_take_until(&rest, '"');
    struct jstack_header header;

    return slice_find_byte(rest, '"') && !is_blank(slice_last(field)) && is_blank(slice_last(gap)) &&
           !is_word_byte(slice_first(gap)) &&
           !jstack_header_parse(&header, slice_between(text.data, slice_end(gap)));
}

/* Where a header would start: at the first quote that is not the prefix's, or at the `#12 ` before it. */
static const char *find_name(struct slice line)
{
    for (struct slice rest = line; slice_find_byte(rest, '"');) {
        struct slice before = slice_take_until(&rest, '"');
        const char *quote = slice_end(before);

        if (slice_last(before) == '=' || is_quoted_field(slice_from(quote, line))) {
            slice_take_until(&rest, '"');
            continue;
        }
        bool is_numbered = slice_cut_suffix(&before, " ") && slice_take_last_while(&before, is_digit).len &&
                           slice_cut_suffix(&before, "#");
        return is_numbered ? slice_end(before) : quote;
    }
    return NULL;
}

const char *jstack_log_find_header(struct slice line)
{
    struct jstack_header header;
    const char *start = find_name(line);

    if (start)
        return jstack_header_parse(&header, slice_from(start, line)) && jstack_header_is_evident(&header)
                   ? start
                   : NULL;
    start = slice_last(line) == ')' ? slice_find(line, "Thread ") : NULL;
    return start && jstack_header_parse(&header, slice_from(start, line)) ? start : NULL;
}

/* JDK 21's Thread.dump_to_file prints a frame after six spaces, with no `at`. */
static const char *find_frame_without_at(struct slice line)
{
    struct slice before = slice_between(line.data, slice_find_last_byte(line, '('));

    slice_take_last_while(&before, is_not_blank);

    struct slice call = slice_from(slice_end(before), line);
    return slice_ends_with(before, "      ") && jstack_is_evident_call(call) && jstack_ends_in_location(call)
               ? call.data
               : NULL;
}

const char *jstack_log_find_body(struct slice line)
{
    const char *start = slice_find(line, JSTACK_STATE_LABEL);

    if (start || !slice_find_byte(line, '('))
        return start;

    const char *mark = slice_find(line, ") @bci=") ? "- " : "at ";
    for (struct slice rest = slice_head(line, LOG_PREFIX_LEN_MAX); (start = slice_find(rest, mark));
         rest = slice_from(start + 1, rest)) {
        if ((start == line.data || !is_word_byte(start[-1])) &&
            jstack_is_evident_call(slice_from(start + strlen(mark), line)))
            return start;
    }
    return find_frame_without_at(line);
}

/* A header with nothing after the name shows only by the state below it. Sets `is_starved` if that may lie
 * beyond the chunk. */
static const char *find_bare_header(struct slice line, struct line_cursor ahead, bool *is_starved)
{
    const char *start = slice_last(line) == '"' ? find_name(line) : NULL;

    for (int count = 0; start && count < JSTACK_LINES_TO_STATE; count++) {
        *is_starved |= line_cursor_is_starved(&ahead);

        struct slice next = line_cursor_take(&ahead);
        struct jstack_header header;

        if (jstack_header_parse(&header, next) || slice_last(next) == '"')
            break;
        if (slice_find(next, JSTACK_STATE_LABEL))
            return start;
    }
    return NULL;
}

bool jstack_log_may_start(struct slice line)
{
    return slice_find_byte(line, '"') || slice_find_byte(line, '(') || slice_last(line) == ':' ||
           (slice_find_byte(line, 'P') && slice_find(line, " P "));
}

static const char *find_other_header(struct slice line, struct line_cursor ahead, bool *is_starved)
{
    const char *start = slice_find(line, JSTACK_DEADLOCK_STACKS);

    return start ? start : find_bare_header(line, ahead, is_starved);
}

static bool is_header(struct slice line)
{
    struct jstack_header header;

    return jstack_header_parse(&header, line);
}

const struct log_dialect jstack_log_dialect = {
    .find_header = jstack_log_find_header,
    .find_body = jstack_log_find_body,
    .is_boundary = is_header,
    .closing_line = JSTACK_THREADS_END "\n",
    .find_other_header = find_other_header,
    .starts_exception = jstack_starts_exception,
};
