/* A file or standard input as plain bytes or text, whatever it was saved as. */
#pragma once

#include "base/threshold.h"
#include "input/source.h"

/* Formats are recognised from this much. */
#define INPUT_HEAD_LEN THRESHOLD(MIB, 8 * KIB)

struct input {
    struct source *text; /* the top layer */
    struct file_source *file;
    bool is_seekable; /* the text is the file's own bytes, so input_read_at() works */
};

/* A file's bytes, decompressed. "-" is standard input. With `must_be_regular` a FIFO or a device is an error,
 * so that nothing waits for one. Call input_close() even after an error. */
struct error *input_open_bytes(struct input *input, const char *path, bool must_be_regular);
/* Makes text of those, in UTF-8 and with LF or CR LF line ends. Blocks until the head is there. */
void input_decode_text(struct input *input);
/* Both steps at once. */
struct error *input_open(struct input *input, const char *path);
/* A regular file's own bytes, whatever they look like. */
struct error *input_open_raw(struct input *input, const char *path);
void input_close(struct input *input);

/* The start of the text. Valid until `text` is read. */
struct slice input_head(struct input *input);

/* Reads `*len` bytes of the text, or fewer at its end. Any number of threads may call at once. */
struct error *input_read_at(const struct input *input, uint64_t offset, char *out, size_t *len);

/* A new descriptor for a seekable input, or -1 with errno; and where the text starts in it. */
int input_duplicate(const struct input *input, uint64_t *start);

/* How much `text` has taken from the file, before decompression. */
uint64_t input_bytes_taken(const struct input *input);

/* False if the input is no regular file. */
bool input_size(const char *path, uint64_t *size);

/* For a file that is no profile: names it in `error`, or else in the error that ended its text, if any. */
struct error *input_failure(struct input *input, struct error *error, const char *path);

/* How messages call the input. */
const char *input_display_name(const char *path);
