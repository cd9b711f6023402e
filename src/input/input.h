/* A file or standard input as plain bytes or text, whatever it was saved as. */
#pragma once

#include "base/threshold.h"
#include "input/source.h"

/* A format is recognised from this many bytes at the start of the text, called the head. */
#define INPUT_HEAD_LEN THRESHOLD(MIB, 8 * KIB)

struct input {
    struct source *text; /* the last of the chained sources, from which callers read */
    struct file_source *file;
    bool is_seekable;      /* the text is the file's own bytes, so input_read_at() works */
    size_t short_head_len; /* from input_shorten_head(), or 0 */
};

/* A file's bytes, decompressed. "-" is standard input. With `must_be_regular` a FIFO or a device is an error,
 * so that nothing waits for one. Call input_close() even after an error. */
struct error *input_open_bytes(struct input *input, const char *path, bool must_be_regular);
/* For a live view of a pipe, before input_decode_text(): if the text comes slowly, the head is only the lines
 * of its first second. Returns whether that is so. */
bool input_shorten_head(struct input *input);
/* Converts the opened bytes to UTF-8 with LF or CR LF line ends. Blocks until INPUT_HEAD_LEN bytes have
 * arrived or the input has ended. */
void input_decode_text(struct input *input);
/* Calls input_open_bytes() and then input_decode_text(). */
struct error *input_open(struct input *input, const char *path);
/* Opens a regular file without decompressing or converting it. */
struct error *input_open_raw(struct input *input, const char *path);
void input_close(struct input *input);

/* The start of the text. Valid until `text` is read. */
struct slice input_head(struct input *input);

/* Reads `*len` bytes of the text, or fewer at its end. Any number of threads may call at once. */
struct error *input_read_at(const struct input *input, uint64_t offset, char *out, size_t *len);

/* Returns a new descriptor for a seekable input, or -1 with errno. Sets `start` to the offset in the file at
 * which the text starts. */
int input_duplicate(const struct input *input, uint64_t *start);

/* How much `text` has taken from the file, before decompression. */
uint64_t input_bytes_taken(const struct input *input);

/* False if the input is no regular file. */
bool input_size(const char *path, uint64_t *size);

/* For reading a file other than a profile. Takes `error` or, if that is NULL, the error that ended the text
 * early, and returns it as "cannot read 'PATH': CAUSE". NULL if there is neither. */
struct error *input_failure(struct input *input, struct error *error, const char *path);

/* The name of the input in messages: its path, or "standard input". */
const char *input_display_name(const char *path);
