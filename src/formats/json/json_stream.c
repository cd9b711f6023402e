#include "formats/json/json_stream.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistr.h>

#include "base/lanes.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/threshold.h"

#define READ_LEN THRESHOLD(64 * KIB, 7)
#define REPLACEMENT_CHARACTER 0xfffd

static void end_window(struct json_stream *stream)
{
    memset(buffer_reserve(&stream->window, LANE_COUNT), 0, LANE_COUNT);
    stream->at = stream->window.data;
    stream->end = stream->window.data + stream->window.len;
}

void json_stream_init(struct json_stream *stream, struct source *source, struct slice text)
{
    *stream = (struct json_stream){ .line = 1, .source = source, .unread = text };
    end_window(stream);
}

void json_stream_deinit(struct json_stream *stream)
{
    buffer_deinit(&stream->window);
    buffer_deinit(&stream->unescaped);
    error_destroy(stream->error);
}

bool json_stream_fail(struct json_stream *stream, enum json_fault fault, const char *format, ...)
{
    CLEANUP(memory_release) char *problem = NULL;
    va_list arguments;

    if (stream->fault)
        return false;
    va_start(arguments, format);
    int len = vasprintf(&problem, format, arguments);
    va_end(arguments);
    if (len < 0)
        memory_exhausted();
    if (stream->depth) {
        stream->error =
            error_create(ERROR_FAILED, "%s at offset %" PRIu64, problem, json_stream_offset(stream));
        stream->error->line = stream->line;
    } else {
        stream->error = error_create(ERROR_FAILED, "%s", problem);
    }
    stream->fault = fault;
    stream->at = stream->end;
    return false;
}

/* Reads at least as much as the window still holds, so that a long token is not scanned too often. */
static bool read_more(struct json_stream *stream)
{
    size_t kept = (size_t)(stream->end - stream->at), len = MAX_OF(READ_LEN, kept);

    if (stream->fault)
        return false;
    if (kept > SAMPLE_LIMIT)
        return json_stream_fail(stream, JSON_REFUSED,
                                "JSON string or number is longer than the limit of 64 MiB");
    len = MIN_OF(len, SAMPLE_LIMIT + 1 - kept);
    stream->window_offset = json_stream_offset(stream);
    buffer_drop(&stream->window, stream->window.len - kept);
    if (stream->source) {
        len = source_read(stream->source, buffer_reserve(&stream->window, len + LANE_COUNT), len);
        stream->window.len += len;
    } else {
        len = MIN_OF(len, stream->unread.len);
        buffer_append(&stream->window, slice_head(stream->unread, len));
        stream->unread = slice_skip(stream->unread, len);
    }
    end_window(stream);
    if (stream->on_read)
        stream->on_read(stream->context);
    return len;
}

struct slice json_stream_ahead(struct json_stream *stream, size_t len)
{
    do {
        const char *at = stream->at;

        while (is_space(*at)) {
            stream->line += *at++ == '\n';
            at += __builtin_ctz(~lanes_mask((lane_flags)(lanes_load(at) == ' ')));
        }
        stream->at = at;
    } while ((size_t)(stream->end - stream->at) < len && read_more(stream));
    return slice_between(stream->at, stream->end);
}

static bool fail_as_cut(struct json_stream *stream)
{
    stream->at = stream->end;
    return json_stream_fail(stream, JSON_CUT, "JSON is cut short");
}

static bool fail_for_lack_of(struct json_stream *stream, const char *what)
{
    if (stream->at == stream->end)
        return fail_as_cut(stream);
    return json_stream_fail(stream, JSON_DAMAGED, "JSON is damaged: expected %s", what);
}

bool json_stream_enter(struct json_stream *stream, char opener)
{
    if (json_stream_peek(stream) != opener)
        return fail_for_lack_of(stream, opener == '[' ? "an array" : "an object");
    if (stream->depth == JSON_NESTING_LIMIT)
        return json_stream_fail(stream, JSON_REFUSED, "JSON is nested deeper than the limit of %d levels",
                                JSON_NESTING_LIMIT);
    stream->closers[stream->depth++] = opener == '[' ? ']' : '}';
    stream->at++;
    stream->is_at_first = true;
    return true;
}

bool json_stream_next_slowly(struct json_stream *stream)
{
    char next = json_stream_peek(stream);
    bool is_at_first = stream->is_at_first;

    stream->is_at_first = false;
    if (stream->fault)
        return false;
    if (next == stream->closers[stream->depth - 1]) {
        stream->at++;
        stream->depth--;
        return false;
    }
    if (!is_at_first && next != ',')
        return fail_for_lack_of(stream, "a comma or a closing bracket");
    stream->at += !is_at_first;
    return true;
}

/* The first quote, backslash or control character. The NUL after the window is one. */
static inline const char *find_special(const char *at)
{
    for (;; at += LANE_COUNT) {
        lanes bytes = lanes_load(at);
        unsigned found = lanes_mask((lane_flags)((bytes == '"') | (bytes == '\\') | (bytes < ' ')));

        if (found)
            return at + __builtin_ctz(found);
    }
}

/* Takes `\uXXXX`. */
static bool take_utf16_unit(struct slice *text, uint16_t *unit)
{
    if (text->len < 6 || !slice_starts_with(*text, "\\u"))
        return false;
    *unit = 0;
    for (size_t i = 2; i < 6; i++) {
        char c = text->data[i], lower = (char)(c | 0x20);

        if (!is_digit(c) && (lower < 'a' || lower > 'f'))
            return false;
        *unit = (uint16_t)(*unit << 4 | (is_digit(c) ? c - '0' : lower - 'a' + 10));
    }
    *text = slice_skip(*text, 6);
    return true;
}

static bool take_escape(struct slice *text, struct buffer *out)
{
    static const char letters[] = "\"\\/bfnrt", bytes[] = "\"\\/\b\f\n\r\t";
    uint16_t units[2] = { 0 };
    ucs4_t character;

    if (is_one_of(text->data[1], letters)) {
        buffer_append_byte(out, bytes[strchr(letters, text->data[1]) - letters]);
        *text = slice_skip(*text, 2);
        return true;
    }
    if (!take_utf16_unit(text, &units[0]))
        return false;

    struct slice after_pair = *text;
    int used = u16_mbtoucr(&character, units, 1 + take_utf16_unit(&after_pair, &units[1]));
    if (used == 2)
        *text = after_pair;
    out->len +=
        (size_t)u8_uctomb((uint8_t *)buffer_reserve(out, 4), used > 0 ? character : REPLACEMENT_CHARACTER, 4);
    return true;
}

/* Brings the string's closing quote into the window, and returns it; or NULL. */
static const char *find_closing_quote(struct json_stream *stream)
{
    for (size_t len = 1;;) {
        const char *special = find_special(stream->at + len);

        len = (size_t)(special - stream->at);
        if (*special == '"')
            return special;
        if (*special == '\\' && special + 1 < stream->end) {
            len += 2;
        } else if (*special != '\\' && special < stream->end) {
            stream->at = special;
            fail_for_lack_of(stream, "a closing quote, and found a line end or a control character");
            return NULL;
        } else if (!read_more(stream)) {
            fail_as_cut(stream);
            return NULL;
        }
    }
}

/* The result lies in `unescaped`. */
static struct slice read_string_slowly(struct json_stream *stream)
{
    if (json_stream_peek(stream) != '"')
        fail_for_lack_of(stream, "a string");

    const char *quote = stream->fault ? NULL : find_closing_quote(stream);
    if (!quote)
        return SLICE("");
    stream->unescaped.len = 0;
    for (struct slice rest = slice_between(stream->at + 1, quote); rest.len;) {
        struct slice plain = slice_between(rest.data, find_special(rest.data));

        buffer_append(&stream->unescaped, plain);
        rest = slice_skip(rest, plain.len);
        if (rest.len && !take_escape(&rest, &stream->unescaped)) {
            stream->at = rest.data;
            fail_for_lack_of(stream, "a valid escape");
            return SLICE("");
        }
    }
    stream->at = quote + 1;
    return buffer_slice(&stream->unescaped);
}

/* Where the next string ends, if it has no escapes and lies in the window; or NULL. */
static inline const char *find_plain_end(struct json_stream *stream)
{
    const char *special = json_stream_peek(stream) == '"' ? find_special(stream->at + 1) : NULL;

    return special && *special == '"' ? special : NULL;
}

struct slice json_stream_string(struct json_stream *stream)
{
    const char *quote = find_plain_end(stream), *start = stream->at + 1;

    if (UNLIKELY(!quote))
        return read_string_slowly(stream);
    stream->at = quote + 1;
    return slice_between(start, quote);
}

void json_stream_copy_string(struct json_stream *stream, struct buffer *out)
{
    buffer_append(out, json_stream_string(stream));
}

static struct slice read_key_slowly(struct json_stream *stream)
{
    struct slice key = read_string_slowly(stream);

    if (json_stream_peek(stream) == ':')
        stream->at++;
    else
        fail_for_lack_of(stream, "a colon");
    return stream->fault ? SLICE("") : key;
}

static ALWAYS_INLINE struct slice read_key(struct json_stream *stream)
{
    const char *quote = find_plain_end(stream), *start = stream->at + 1;

    if (UNLIKELY(!quote || quote[1] != ':'))
        return read_key_slowly(stream);
    stream->at = quote + 2;
    return slice_between(start, quote);
}

struct slice json_stream_key(struct json_stream *stream)
{
    return read_key(stream);
}

int json_stream_field(struct json_stream *stream, const struct slice *keys, unsigned *seen)
{
    while (json_stream_next(stream)) {
        struct slice key = read_key(stream);
        int index = 0;

        while (keys[index].len && !slice_equal(keys[index], key))
            index++;
        if (!keys[index].len || json_stream_peek(stream) == 'n') {
            json_stream_skip(stream);
        } else if (*seen & 1U << index) {
            json_stream_fail(stream, JSON_REFUSED, "JSON object has a second '%.*s'",
                             SLICE_ARGS(keys[index]));
        } else {
            *seen |= 1U << index;
            return index;
        }
    }
    return JSON_NO_FIELD;
}

static bool is_bare_byte(char c)
{
    return is_word_byte(c) || c == '-' || c == '.' || c == '+';
}

/* The text of a number, true, false or null, which stays unread. */
static struct slice peek_bare_value(struct json_stream *stream)
{
    size_t len = 0;

    json_stream_peek(stream);
    for (;;) {
        while (is_bare_byte(stream->at[len]))
            len++;
        if (stream->at + len < stream->end)
            return (struct slice){ stream->at, len };
        if (!read_more(stream)) {
            fail_as_cut(stream);
            return SLICE("");
        }
    }
}

bool json_stream_number_slowly(struct json_stream *stream, struct json_number *number)
{
    struct slice text = peek_bare_value(stream);

    if (!json_number_parse(text, number))
        return fail_for_lack_of(stream, "a number");
    stream->at += text.len;

    char next = json_stream_peek(stream);
    return next == ',' || next == ']' || next == '}' ||
           fail_for_lack_of(stream, "a comma or a closing bracket");
}

bool json_stream_integer_slowly(struct json_stream *stream, int64_t *integer)
{
    struct json_number number;
    __int128 whole, billionths;

    *integer = 0;
    if (!json_stream_number_slowly(stream, &number))
        return false;
    if (!json_number_scale(number, 0, &whole) || !json_number_scale(number, 9, &billionths) ||
        whole != (int64_t)whole || whole * 1000000000 != billionths)
        return fail_for_lack_of(stream, "a whole number of 63 bits");
    *integer = (int64_t)whole;
    return true;
}

bool json_stream_boolean(struct json_stream *stream)
{
    struct slice text = peek_bare_value(stream);

    if (!slice_is(text, "true") && !slice_is(text, "false"))
        return fail_for_lack_of(stream, "true or false");
    stream->at += text.len;
    return text.data[0] == 't';
}

static void skip_word(struct json_stream *stream)
{
    struct slice text = peek_bare_value(stream);

    if (slice_is(text, "null") || slice_is(text, "true") || slice_is(text, "false"))
        stream->at += text.len;
    else
        fail_for_lack_of(stream, "a value");
}

void json_stream_skip(struct json_stream *stream)
{
    for (size_t depth = stream->depth;;) {
        char first = json_stream_peek(stream);
        struct json_number number;

        if (is_digit(first) || first == '-')
            json_stream_number(stream, &number);
        else if (first == '"')
            json_stream_string(stream);
        else if (first == '[' || first == '{')
            json_stream_enter(stream, first);
        else
            skip_word(stream);
        do {
            if (stream->depth == depth || stream->fault)
                return;
        } while (!json_stream_next(stream));
        if (stream->closers[stream->depth - 1] == '}')
            read_key(stream);
    }
}
