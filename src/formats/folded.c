#include "formats/folded.h"

#include <ctype.h>

#include "base/decimal.h"
#include "formats/line_cursor.h"
#include "input/input.h"

struct parser {
    struct collector *collector;
    struct line_cursor cursor;
    bool has_two_weights;
    id_vector frames; /* leaf first */
};

static const char *const field_hints[] = {
    [FIELD_PID] = "folded text has none; filter the capture that it was made from",
    [FIELD_TID] = "folded text has none; filter the capture that it was made from",
    [FIELD_CPU] = "folded text has none; filter the capture that it was made from",
    [FIELD_TIME] = "folded text has none, unlike the text of perf script -F +time",
    [FIELD_COMM] = "folded text has only frames; match those with --include",
};

static bool is_weight_byte(char c)
{
    return is_digit(c) || c == '.';
}

/* Takes the last word off the line if it is a number, with one blank: a frame may end in a space. */
static bool take_weight(struct slice *line, struct slice *weight)
{
    struct slice stack = *line;

    *weight = slice_take_last_while(&stack, is_weight_byte);
    if (!weight->len || (stack.len && !is_blank(slice_last(stack))) || slice_is(*weight, ".") ||
        slice_find_byte(*weight, '.') != slice_find_last_byte(*weight, '.'))
        return false;
    *line = slice_head(stack, stack.len ? stack.len - 1 : 0);
    return true;
}

/* A command follows a prompt's `$ `. A weight does not: Scala's objects have names such as `Predef$`. */
static bool holds_command(struct slice line)
{
    const char *prompt = slice_find(line, "$ ");
    struct slice after = prompt ? slice_trim(slice_skip(slice_from(prompt, line), 1)) : slice_head(line, 0);

    return after.len && (is_one_of(after.data[0], "/~") || slice_starts_with(after, "./") ||
                         slice_starts_with(after, "../") || isalpha((unsigned char)after.data[0]));
}

/* A comment or a command, either of which can end in a number. */
static bool is_remark(struct slice line)
{
    return !slice_find_byte(line, ';') && (slice_is(line, "#") || slice_starts_with(line, "# ") ||
                                           holds_command(line) || slice_find(line, "# foldstack "));
}

struct census {
    size_t lines, with_weight, with_two_weights, with_callers;
};

static struct census take_census(struct slice head)
{
    struct census census = { 0 };

    /* The head may end within a line, unless that is its only one. */
    if (head.len >= INPUT_HEAD_LEN && slice_whole_lines(head).len)
        head = slice_whole_lines(head);
    while (head.len) {
        struct slice line = take_line(&head), weight;

        if (!line.len || is_remark(line))
            continue;
        census.lines++;
        if (!take_weight(&line, &weight))
            continue;
        census.with_weight++;
        census.with_callers += slice_find_byte(line, ';') != NULL;
        census.with_two_weights += take_weight(&line, &weight) && line.len;
    }
    return census;
}

static enum likelihood recognise(struct slice head)
{
    struct census census = take_census(head);

    if (census.with_callers * 2 > census.lines)
        return FORMAT_CERTAIN;
    if (census.with_weight * 2 > census.lines)
        return FORMAT_LIKELY;
    /* One stack and a prompt, or one stack that is longer than the head. */
    if ((census.with_callers && census.lines == 2) ||
        (head.len >= INPUT_HEAD_LEN && census.lines == 1 && slice_find_byte(head, ';') &&
         !slice_find_byte(head, '\0')))
        return FORMAT_LIKELY;
    return FORMAT_RULED_OUT;
}

/* `nr_free 977` is a line of /proc/vmstat as much as one of a profile that has no callers. */
static const char *find_caveat(struct slice head)
{
    struct census census = take_census(head);

    if (census.with_callers || !census.with_weight)
        return NULL;
    return "it may be a list of counters, as no stack has a caller; if so, leave it out with --layout, "
           "and if not, add --input-format folded";
}

static enum likelihood recognise_comparison(struct slice head)
{
    struct census census = take_census(slice_whole_lines(head));

    /* A last line with no line end may have lost a weight, so it counts only in a very short input.
     */
    if (census.with_weight < 3)
        census = take_census(head);

    return census.with_weight && census.with_two_weights == census.with_weight ? recognise(head)
                                                                               : FORMAT_RULED_OUT;
}

static struct error *survey_comparison(void *context, struct slice head, const struct read_options *options)
{
    if (options->needs.both_sides)
        return NULL;
    return error_create(ERROR_FAILED,
                        "every line ends in two numbers, as in a comparison of two profiles, which only "
                        "flamegraph reads; if the first is part of a name, add --input-format folded");
}

static size_t find_boundary(const void *context, struct slice lines)
{
    return lines.len ? slice_take_until(&lines, '\n').len + 1 : 0;
}

static void *parser_create(struct collector *collector)
{
    struct parser *parser = memory_new(struct parser);

    parser->collector = collector;
    return parser;
}

static void parser_destroy(void *self)
{
    struct parser *parser = self;

    vector_deinit(&parser->frames);
    free(parser);
}

static void *comparison_parser_create(struct collector *collector)
{
    struct parser *parser = parser_create(collector);

    parser->has_two_weights = true;
    return parser;
}

static bool parse_weight(struct slice text, struct tally *amount)
{
    struct decimal number;

    if (!decimal_parse(text, &number))
        return false;
    *amount = (struct tally){ .weight = number.whole,
                              .samples = MAX_OF(number.whole, 1),
                              .millionths = number.billionths / 1000 };
    return true;
}

static bool parse_before(struct slice text, uint64_t *weight)
{
    struct tally before;

    return parse_weight(text, &before) &&
           !__builtin_add_overflow(before.weight, before.millionths >= MILLION / 2, weight);
}

static void name_frames(struct parser *parser, struct slice stack)
{
    struct collector *collector = parser->collector;
    const char *separator;

    parser->frames.len = 0;
    if (!slice_trim(stack).len && stack.len != 1)
        return;
    while ((separator = slice_find_last_byte(stack, ';')) && parser->frames.len < DEPTH_LIMIT) {
        vector_push(&parser->frames,
                    collector_name(collector, slice_between(separator + 1, slice_end(stack))));
        stack = slice_between(stack.data, separator);
    }

    struct frame first = { .name = collector_name(collector, stack),
                           .kind = collector->options->no_comm ? FRAME_PLAIN : FRAME_POSSIBLE_ROOT };
    vector_push(&parser->frames, collector_intern_frame(collector, first));
}

static void count_stack(struct parser *parser, struct slice stack, const struct added_sample *added)
{
    static const struct note_kind frame_options_ignored = {
        "options that name frames do not change folded text (", "); use --rename or --hide"
    };
    struct collector *collector = parser->collector;
    const struct read_options *options = collector->options;

    if (options->no_comm || options->show_pid || options->show_tid || options->mark_kernel ||
        options->mark_jit)
        outcome_note(&collector->outcome, &frame_options_ignored, "lines", 1);
    name_frames(parser, stack);
    collector_add(collector, added, parser->frames.items, parser->frames.len);
}

static bool read_record(void *self)
{
    struct parser *parser = self;
    struct outcome *outcome = &parser->collector->outcome;
    struct added_sample added = { line_cursor_sample(&parser->cursor) };
    struct slice whole = line_cursor_take(&parser->cursor), line = whole, weight, before;

    if (!line.len || is_remark(line))
        return true;
    if (!take_weight(&line, &weight) || (parser->has_two_weights && !take_weight(&line, &before))) {
        if (line_cursor_is_unterminated(&parser->cursor) &&
            (!line_is_prompt(line) || slice_find_byte(line, ';')))
            outcome_lose(outcome, added.sample.line, HALF_LINE_MESSAGE);
        else
            outcome_warn(outcome, added.sample.line,
                         parser->has_two_weights ? "line does not end in two weights"
                                                 : "line does not end in a weight",
                         whole);
    } else if (!parse_weight(weight, &added.sample.amount) ||
               (parser->has_two_weights && !parse_before(before, &added.weight_before))) {
        outcome_refuse(outcome, added.sample.line, "weight passes the limit of 64 bits");
    } else {
        count_stack(parser, line, &added);
    }
    return true;
}

static size_t parse(void *self, const struct chunk *chunk)
{
    struct parser *parser = self;

    parser->cursor = line_cursor_start(chunk);
    return line_cursor_parse(&parser->cursor, &parser->collector->outcome, read_record, parser);
}

const struct format folded_format = {
    .name = "folded",
    .title = "folded text",
    .is_own_result = true,
    .empty_hint = "a line is frames joined by ';', a space and a weight",
    .field_hints = field_hints,
    .recognise = recognise,
    .find_caveat = find_caveat,
    .parser_create = parser_create,
    .parser_destroy = parser_destroy,
    .text =
        &(const struct text_reader){
            .find_boundary = find_boundary,
            .parse = parse,
        },
};

const struct format comparison_format = {
    .name = "diff",
    .title = "a comparison",
    .empty_hint = "a line is frames joined by ';' and two weights, each after a space",
    .field_hints = field_hints,
    .recognise = recognise_comparison,
    .parser_create = comparison_parser_create,
    .parser_destroy = parser_destroy,
    .text =
        &(const struct text_reader){
            .survey = survey_comparison,
            .find_boundary = find_boundary,
            .parse = parse,
        },
};
