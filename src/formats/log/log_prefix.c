#include "formats/log/log_prefix.h"

#include "base/hash.h"

static bool is_field_start(char c)
{
    return is_word_byte(c) || (c & 0x80);
}

static bool is_between_fields(char c)
{
    return !is_field_start(c);
}

/* Punctuation joins the parts of a time, a host or a path. */
static struct slice take_field(struct slice *text)
{
    slice_take_while(text, is_between_fields);

    const char *start = text->data;
    while (slice_take_while(text, is_field_start).len && text->len > 1 && is_field_start(text->data[1]) &&
           is_one_of(text->data[0], is_digit(text->data[1]) ? ".,:/+-" : "./-"))
        *text = slice_skip(*text, 1);
    return slice_between(start, text->data);
}

static bool is_calendar_word(struct slice field)
{
    static const char names[] = "JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun";

    for (size_t i = 0; field.len == 3 && names[i]; i += 3) {
        if (!memcmp(field.data, names + i, 3))
            return true;
    }
    return slice_is(field, "AM") || slice_is(field, "PM");
}

static enum log_field_kind kind_of(struct slice field)
{
    const size_t id_digits_max = 8;

    if (slice_all(field, is_digit))
        return field.len > id_digits_max ? LOG_TIME : LOG_NUMBER;
    if (field.len >= id_digits_max && slice_all(field, is_hex))
        return LOG_NAME;

    struct slice rest = field;
    if (slice_take_while(&rest, is_digit).len)
        return is_one_of(rest.data[0], ".,:/-T") ? LOG_TIME : LOG_NUMBER;
    for (size_t i = 0; i < field.len; i++) {
        if (is_digit(field.data[i]))
            return LOG_NAME;
    }
    return is_calendar_word(field) ? LOG_TIME : LOG_WORD;
}

void log_prefix_parse(struct log_prefix *prefix, struct slice text)
{
    struct slice rest = text, tail = text;
    size_t tail_len = 0;

    prefix->len = 0;
    for (struct slice field; prefix->len < LOG_FIELDS_MAX && (field = take_field(&rest)).len; tail = rest)
        prefix->fields[prefix->len++] =
            (struct log_field){ kind_of(field), hash_slice(field), text.len - rest.len };
    for (size_t i = 0; i < tail.len && tail_len + 1 < sizeof(prefix->tail); i++) {
        if (!is_blank(tail.data[i]))
            prefix->tail[tail_len++] = tail.data[i];
    }
    prefix->tail[tail_len] = '\0';
}

static enum log_likeness compare_fields(const struct log_field *a, const struct log_field *b)
{
    if (a->hash == b->hash || (a->kind == LOG_TIME && b->kind == LOG_TIME))
        return LOG_SAME;
    if (a->kind == LOG_WORD || b->kind == LOG_WORD)
        return LOG_UNLIKE;
    return a->kind == LOG_NAME || b->kind == LOG_NAME ? LOG_OTHER_NAMES : LOG_OTHER_NUMBERS;
}

enum log_likeness log_prefix_compare(const struct log_prefix *start, const struct log_prefix *whole)
{
    enum log_likeness least = start->len <= whole->len ? LOG_SAME : LOG_UNLIKE;

    for (size_t i = 0; i < start->len && least != LOG_UNLIKE; i++) {
        enum log_likeness likeness = compare_fields(&start->fields[i], &whole->fields[i]);

        least = MIN_OF(least, likeness);
    }
    return least;
}

bool log_prefix_cut(const struct log_prefix *prefix, const struct log_prefix *whole, struct slice *line)
{
    struct slice rest = slice_skip(*line, prefix->len ? whole->fields[prefix->len - 1].end : 0);

    for (const char *mark = prefix->tail; *mark; mark++) {
        slice_take_while(&rest, is_blank);
        if (slice_first(rest) != *mark)
            return false;
        rest = slice_skip(rest, 1);
    }
    *line = rest;
    return true;
}
