#include "formats/lockstat/lockstat_line.h"

#include "base/decimal.h"
#include "base/macros.h"

#define BY_FUNCTION "a lockstat -g report counts an event once per frame, so it cannot be summed; use -s N"
#define TRACE "a lockstat -T report lists single events, so it cannot be summed; leave out -T"
#define TOTALS "a lockstat -D 0 report has only totals; leave out -D 0"

static const char *const titles[] = {
    [0] = "Adaptive mutex spin",
    [1] = "Adaptive mutex block",
    [2] = "Spin lock spin",
    [3] = "Thread lock spin",
    [4] = "R/W writer blocked by writer",
    [5] = "R/W writer blocked by readers",
    [6] = "R/W reader blocked by writer",
    [7] = "R/W reader blocked by write wanted",
    [32] = "Adaptive mutex hold",
    [33] = "Spin lock hold",
    [34] = "R/W writer hold",
    [35] = "R/W reader hold",
    [56] = LOCKSTAT_PROFILE_TITLE,
    [60] = "Recursive lock entry detected",
    [61] = "Lockstat enter failure",
    [62] = "Lockstat exit failure",
    [63] = "Lockstat record failure",
};

/* The first words of a line, and what follows them. */
struct words {
    struct slice at[8];
    size_t len;
    struct slice rest;
};

static struct words split_words(struct slice text)
{
    struct words words = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(words.at); i++) {
        words.at[i] = slice_take_word(&text);
        words.len += words.at[i].len > 0;
    }
    words.rest = text;
    return words;
}

static bool is_dash(char c)
{
    return c == '-';
}

static bool is_bar_byte(char c)
{
    return c == '|' || c == '@';
}

static bool is_number(struct slice word)
{
    return slice_all(word, is_digit);
}

static bool is_fraction(struct slice word)
{
    struct decimal number;

    return slice_find_byte(word, '.') && decimal_parse(word, &number);
}

static const char *title_by_number(struct slice word)
{
    uint64_t number;

    return slice_to_number(word, &number) && number < ARRAY_LEN(titles) ? titles[number] : NULL;
}

static bool is_known_title(struct slice text)
{
    for (size_t i = 0; i < ARRAY_LEN(titles); i++) {
        if (titles[i] && slice_is(text, titles[i]))
            return true;
    }
    return false;
}

static struct lockstat_line unsummable(const char *refusal)
{
    return (struct lockstat_line){ LOCKSTAT_UNSUMMABLE, .refusal = refusal };
}

static struct lockstat_line read_row(const struct words *words)
{
    if (slice_is(words->at[2], "----"))
        return unsummable(BY_FUNCTION);
    if (slice_last(words->at[2]) != '%' || !is_fraction(words->at[3]) || words->len < 6 || words->len > 7 ||
        is_number(words->at[4]) != (words->len == 7))
        return (struct lockstat_line){ LOCKSTAT_OTHER };
    return (struct lockstat_line){
        LOCKSTAT_ROW,
        .count = words->at[0],
        .time = words->len == 7 ? words->at[4] : SLICE(""),
        .frame = words->at[words->len - 1],
    };
}

static struct lockstat_line read_parsable_row(const struct words *words, struct slice text)
{
    struct lockstat_line line = {
        LOCKSTAT_PARSABLE_ROW,
        .title = slice_from_string(title_by_number(words->at[0])),
        .count = words->at[1],
        .frame = words->at[3],
        .stack = slice_between(slice_end(words->at[4]), slice_end(text)),
    };
    size_t buckets = 0;

    line.time = slice_take_word(&line.stack);
    while (line.stack.len && buckets < LOCKSTAT_BUCKETS && is_number(slice_take_word(&line.stack)))
        buckets++;
    if ((line.time.len && !is_number(line.time)) || (words->len > 6 && buckets < LOCKSTAT_BUCKETS))
        line.kind = LOCKSTAT_OTHER;
    return line;
}

static struct lockstat_line read_numbered_line(const struct words *words, struct slice text)
{
    if (slice_last(words->at[1]) == '%')
        return read_row(words);
    if (slice_all(words->at[1], is_bar_byte) && is_number(words->at[2]) && words->len <= 4)
        return (struct lockstat_line){ LOCKSTAT_BUCKET, .frame = words->at[3] };
    if (is_known_title(slice_between(words->at[1].data, slice_end(text))))
        return unsummable(TOTALS);
    if (!title_by_number(words->at[0]) || !is_number(words->at[1]) || words->len < 5)
        return (struct lockstat_line){ LOCKSTAT_OTHER };
    if (is_fraction(words->at[4]) && !is_number(words->at[3]))
        return read_parsable_row(words, text);
    if (words->len == 5 && slice_all(words->at[2], is_hex) && words->at[1].data - words->at[0].data > 2 &&
        !is_number(words->at[4]))
        return unsummable(TRACE);
    return (struct lockstat_line){ LOCKSTAT_OTHER };
}

static struct lockstat_line read_heading(const struct words *words, struct slice text)
{
    if (slice_is(words->at[1], "genr"))
        return unsummable(BY_FUNCTION);
    return (struct lockstat_line){
        LOCKSTAT_HEADING,
        .is_profile = slice_find(text, "CPU+PIL"),
        .has_nanoseconds = slice_is(words->at[4], "nsec"),
        .has_rates = slice_is(words->at[0], "ops/s"),
    };
}

/* TITLE: N events in S seconds (R events/sec) */
static struct lockstat_line read_title(struct slice text)
{
    struct slice title = slice_trim(slice_take_until(&text, ':'));

    if (title.len && title.len < sizeof((struct lockstat_section){ 0 }.title) &&
        is_number(slice_take_word(&text)) && slice_starts_with(text, " events in ") &&
        slice_find(text, " seconds"))
        return (struct lockstat_line){ LOCKSTAT_TITLE, .title = title };
    return (struct lockstat_line){ LOCKSTAT_OTHER };
}

struct lockstat_line lockstat_line_read(struct slice text)
{
    struct words words = split_words(text);

    if (!words.len)
        return (struct lockstat_line){ LOCKSTAT_BLANK };
    if (words.len == 1 && slice_all(words.at[0], is_dash))
        return (struct lockstat_line){ LOCKSTAT_RULE };
    if (words.len == 1 && is_blank(text.data[0]) && !is_number(words.at[0]))
        return (struct lockstat_line){ LOCKSTAT_FRAME, .frame = words.at[0] };
    if (is_number(words.at[0]))
        return read_numbered_line(&words, text);
    if ((slice_is(words.at[0], "Count") || slice_is(words.at[0], "ops/s")) && slice_is(words.at[2], "cuml"))
        return read_heading(&words, text);
    if (slice_is(words.at[2], "Time") && slice_is(words.at[3], "Distribution"))
        return (struct lockstat_line){ LOCKSTAT_HISTOGRAM_HEADING };
    if (slice_is(words.at[0], "Event") && slice_is(words.at[1], "Time") && slice_is(words.at[2], "Owner"))
        return unsummable(TRACE);
    return read_title(text);
}

void lockstat_section_follow(struct lockstat_section *section, const struct lockstat_line *line)
{
    if (line->kind == LOCKSTAT_TITLE) {
        *section = (struct lockstat_section){ 0 };
        memcpy(section->title, line->title.data, line->title.len);
    } else if (line->kind == LOCKSTAT_HEADING) {
        section->is_profile = line->is_profile;
        section->has_nanoseconds = line->has_nanoseconds;
        section->has_rates = line->has_rates;
    }
}
