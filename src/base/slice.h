/* A pointer and a length, which does not own its bytes. It may hold NUL and need not be valid UTF-8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

struct slice {
    const char *data;
    size_t len;
};

#define SLICE(literal) ((struct slice){ "" literal, sizeof(literal) - 1 })
/* The arguments of a "%.*s". */
#define SLICE_ARGS(slice) (int)(slice).len, (slice).data

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Lower case only, as profilers print addresses. */
static inline bool is_hex(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

static inline bool is_word_byte(char c)
{
    return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_space(char c)
{
    return is_blank(c) || c == '\r' || c == '\n';
}

static ALWAYS_INLINE bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static inline struct slice slice_from_string(const char *string)
{
    return (struct slice){ string, strlen(string) };
}

static inline struct slice slice_between(const char *start, const char *end)
{
    return (struct slice){ start, (size_t)(end - start) };
}

static inline const char *slice_end(struct slice text)
{
    return text.data + text.len;
}

/* What is left of `text` from `start`, which lies in it. */
static inline struct slice slice_from(const char *start, struct slice text)
{
    return slice_between(start, slice_end(text));
}

/* At most the first `len` bytes. */
static inline struct slice slice_head(struct slice text, size_t len)
{
    return (struct slice){ text.data, len < text.len ? len : text.len };
}

static inline struct slice slice_skip(struct slice text, size_t count)
{
    return (struct slice){ text.data + count, text.len - count };
}

/* NUL if the slice is empty. */
static inline char slice_first(struct slice text)
{
    return (char)(text.len ? text.data[0] : 0);
}

static inline char slice_last(struct slice text)
{
    return (char)(text.len ? text.data[text.len - 1] : 0);
}

static ALWAYS_INLINE bool slice_equal(struct slice a, struct slice b)
{
    return a.len == b.len && (!a.len || !memcmp(a.data, b.data, a.len));
}

static ALWAYS_INLINE bool slice_is(struct slice text, const char *string)
{
    return slice_equal(text, slice_from_string(string));
}

static ALWAYS_INLINE bool slice_starts_with(struct slice text, const char *prefix)
{
    size_t len = strlen(prefix);

    return text.len >= len && (!len || !memcmp(text.data, prefix, len));
}

static ALWAYS_INLINE bool slice_ends_with(struct slice text, const char *suffix)
{
    size_t len = strlen(suffix);

    return text.len >= len && (!len || !memcmp(slice_end(text) - len, suffix, len));
}

/* The slice_cut_ functions remove their match from `text`, and tell whether there was one. */
static ALWAYS_INLINE bool slice_cut_prefix(struct slice *text, const char *prefix)
{
    if (!slice_starts_with(*text, prefix))
        return false;
    *text = slice_skip(*text, strlen(prefix));
    return true;
}

static ALWAYS_INLINE bool slice_cut_suffix(struct slice *text, const char *suffix)
{
    if (!slice_ends_with(*text, suffix))
        return false;
    text->len -= strlen(suffix);
    return true;
}

/* The slice_take_ functions remove a part of `text`, perhaps an empty one, and return it. */
static ALWAYS_INLINE struct slice slice_take_while(struct slice *text, bool (*test)(char))
{
    size_t len = 0;

    while (len < text->len && test(text->data[len]))
        len++;
    struct slice taken = { text->data, len };
    *text = slice_skip(*text, len);
    return taken;
}

static ALWAYS_INLINE struct slice slice_take_last_while(struct slice *text, bool (*test)(char))
{
    size_t len = text->len;

    while (len && test(text->data[len - 1]))
        len--;
    struct slice taken = slice_skip(*text, len);
    text->len = len;
    return taken;
}

/* Takes the text before the first `separator` and drops that; takes everything if there is none. */
static inline struct slice slice_take_until(struct slice *text, char separator)
{
    const char *found = text->len ? memchr(text->data, separator, text->len) : NULL;
    struct slice taken = found ? slice_between(text->data, found) : *text;

    *text = slice_skip(*text, taken.len + (found != NULL));
    return taken;
}

static inline bool is_not_blank(char c)
{
    return !is_blank(c);
}

static inline struct slice slice_take_word(struct slice *text)
{
    slice_take_while(text, is_blank);
    return slice_take_while(text, is_not_blank);
}

static inline struct slice slice_take_last_word(struct slice *text)
{
    slice_take_last_while(text, is_blank);
    return slice_take_last_while(text, is_not_blank);
}

static inline struct slice slice_trim_start(struct slice text)
{
    slice_take_while(&text, is_space);
    return text;
}

static inline struct slice slice_trim_end(struct slice text)
{
    slice_take_last_while(&text, is_space);
    return text;
}

static inline struct slice slice_trim(struct slice text)
{
    return slice_trim_start(slice_trim_end(text));
}

/* False for an empty slice. */
static ALWAYS_INLINE bool slice_all(struct slice text, bool (*test)(char))
{
    return slice_take_while(&text, test).len && !text.len;
}

static inline const char *slice_find_byte(struct slice text, char byte)
{
    return text.len ? memchr(text.data, byte, text.len) : NULL;
}

static inline const char *slice_find_last_byte(struct slice text, char byte)
{
    return text.len ? memrchr(text.data, byte, text.len) : NULL;
}

const char *slice_find_text(struct slice text, struct slice needle);

static ALWAYS_INLINE const char *slice_find(struct slice text, const char *needle)
{
    return text.len >= strlen(needle) ? slice_find_text(text, slice_from_string(needle)) : NULL;
}

/* What follows the last slash. */
static inline struct slice slice_base_name(struct slice path)
{
    const char *slash = slice_find_last_byte(path, '/');

    return slash ? slice_between(slash + 1, slice_end(path)) : path;
}

/* The text up to and including its last newline. */
static inline struct slice slice_whole_lines(struct slice text)
{
    const char *last = slice_find_last_byte(text, '\n');

    return slice_between(text.data, last ? last + 1 : text.data);
}

/* Compares byte by byte, like strcmp(). */
static inline int slice_compare(struct slice a, struct slice b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

/* False unless `digits` is nothing but a decimal number that fits. */
static inline bool slice_to_number(struct slice digits, uint64_t *number)
{
    uint64_t value = 0;

    for (size_t i = 0; i < digits.len; i++) {
        uint64_t digit = (uint64_t)(digits.data[i] - '0');

        /* Nineteen digits always fit. */
        if (digit > 9 || (i >= 19 && value > (UINT64_MAX - digit) / 10))
            return false;
        value = value * 10 + digit;
    }
    *number = value;
    return digits.len > 0;
}
