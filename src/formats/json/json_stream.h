/* Reads JSON value by value, in the order of the text, and holds only a window of it. Jansson serves where a
 * document is small enough to be a tree. YAJL, which streams, takes longer to split a profile into tokens
 * than foldstack takes to fold it.
 *
 * A fault is kept in the stream. After it every call returns false, zero or nothing, so a caller need only
 * look once its loops have ended. All text is checked, also that of values that are skipped, but the bytes of
 * a string need not be UTF-8. */
#pragma once

#include "formats/json/json_number.h"
#include "input/source.h"

#define JSON_NESTING_LIMIT 1024
#define JSON_NO_FIELD (-1)
/* For a static list of keys. */
/* clang-format off */
#define JSON_KEY(literal) { "" literal, sizeof(literal) - 1 }
/* clang-format on */

enum json_fault {
    JSON_SOUND,
    JSON_CUT,     /* the text ends within a document */
    JSON_DAMAGED, /* what came before can still be trusted */
    JSON_REFUSED, /* it cannot, or a limit is passed */
};

struct json_stream {
    const char *at, *end; /* what is left of the window; NULs follow it */
    bool is_at_first;     /* nothing of the innermost array or object is read yet */
    uint64_t line;        /* from 1 */

    struct source *source; /* or NULL, and then the text is `unread` */
    struct slice unread;
    struct buffer window, unescaped;
    uint64_t window_offset;
    /* If set, it is called whenever more text is read. */
    void (*on_read)(void *context);
    void *context;

    enum json_fault fault;
    struct error *error;
    size_t depth;
    char closers[JSON_NESTING_LIMIT];
};

/* Reads from `source` or, if that is NULL, from `text`. Both are borrowed. */
void json_stream_init(struct json_stream *stream, struct source *source, struct slice text);
void json_stream_deinit(struct json_stream *stream);

static inline uint64_t json_stream_offset(const struct json_stream *stream)
{
    return stream->window_offset + (uint64_t)(stream->at - stream->window.data);
}

/* Keeps the first fault. Within a document, the message gets the line and the offset. Returns false. */
bool json_stream_fail(struct json_stream *stream, enum json_fault fault, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Passes white space, and returns the text that follows: at least `len` bytes, unless it ends. */
struct slice json_stream_ahead(struct json_stream *stream, size_t len);

/* The first byte of the next value, or NUL. */
static inline char json_stream_peek(struct json_stream *stream)
{
    if (LIKELY(*stream->at > ' '))
        return *stream->at;
    return slice_first(json_stream_ahead(stream, 1));
}

/* Steps into an array or an object: `opener` is `[` or `{`. */
bool json_stream_enter(struct json_stream *stream, char opener);

bool json_stream_next_slowly(struct json_stream *stream);

/* Whether the innermost array or object has another item, which the caller must then read or skip. If not,
 * steps out of it. */
static inline bool json_stream_next(struct json_stream *stream)
{
    if (UNLIKELY(*stream->at != ',' || stream->is_at_first))
        return json_stream_next_slowly(stream);
    stream->at++;
    return true;
}

/* A key with its colon, or a string. The result is valid until the next call. A surrogate that has no partner
 * becomes U+FFFD. */
struct slice json_stream_key(struct json_stream *stream);
struct slice json_stream_string(struct json_stream *stream);

/* Appends a string to `out`. */
void json_stream_copy_string(struct json_stream *stream, struct buffer *out);

/* Steps to the value of the object's next key that is among `keys`, which end with an empty one, and returns
 * its index. Other keys are skipped, and so are those whose value is null. `seen` starts as 0 and gets a bit
 * for each index; a second such key is a fault. At the object's end, steps out and returns JSON_NO_FIELD. */
int json_stream_field(struct json_stream *stream, const struct slice *keys, unsigned *seen);

bool json_stream_number_slowly(struct json_stream *stream, struct json_number *number);
bool json_stream_integer_slowly(struct json_stream *stream, int64_t *integer);

/* The usual number: a few digits, and no space after them. False, with nothing read, for any other. */
static ALWAYS_INLINE bool json_stream_take_digits(struct json_stream *stream, uint64_t *value)
{
    const uint64_t each = 0x0101010101010101;
    uint64_t bytes;

    memcpy(&bytes, stream->at, sizeof(bytes));
    bytes ^= each * '0';

    /* Eight bytes at a time, since a loop's end would be mispredicted for most numbers. */
    uint64_t others = (bytes | (bytes + each * 6)) & each * 0xf0;
    unsigned len = others ? (unsigned)__builtin_ctzll(others) / 8 : 0;
    char next = stream->at[len];
    if (UNLIKELY(!len || (next != ',' && next != ']' && next != '}') || (len > 1 && !(bytes & 0xff))))
        return false;
    stream->at += len;
    bytes <<= 64 - 8 * len;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00ff00ff00ff00ff;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000ffff0000ffff;
    *value = (bytes * 10000 + (bytes >> 32)) & 0xffffffff;
    return true;
}

/* A number counts only once the comma or bracket after it shows that it is whole. */
static inline bool json_stream_number(struct json_stream *stream, struct json_number *number)
{
    *number = (struct json_number){ 0 };
    return LIKELY(json_stream_take_digits(stream, &number->digits)) ||
           json_stream_number_slowly(stream, number);
}

static inline bool json_stream_integer(struct json_stream *stream, int64_t *integer)
{
    uint64_t digits;

    if (UNLIKELY(!json_stream_take_digits(stream, &digits)))
        return json_stream_integer_slowly(stream, integer);
    *integer = (int64_t)digits;
    return true;
}

bool json_stream_boolean(struct json_stream *stream);

/* Passes one value of any kind. */
void json_stream_skip(struct json_stream *stream);
