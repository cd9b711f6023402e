#include "input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/memory.h"
#include "input/magic.h"

/* Enough for a compressed file that was compressed again; it also stops one that unpacks to itself. */
#define MOST_LAYERS 4

#define SHORT_HEAD_SECONDS 1.0
/* Comments, such as those of perf script --header, do not count. */
#define SHORT_HEAD_LINES 8

struct file_source {
    struct source source;
    int fd;
    uint64_t start; /* of the text in a regular file */
    uint64_t size, taken;
};

static bool is_standard_input(const char *path)
{
    return !strcmp(path, "-");
}

static size_t produce_from_file(struct source *source, char *out, size_t capacity)
{
    struct file_source *file = (struct file_source *)source;
    ssize_t count = TEMP_FAILURE_RETRY(read(file->fd, out, capacity));

    if (count < 0) {
        source->error = error_from_errno();
        return 0;
    }
    file->taken += (uint64_t)count;
    return (size_t)count;
}

static void release_file(struct source *source)
{
    close(((struct file_source *)source)->fd);
}

static int open_without_waiting(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

    /* O_NONBLOCK also fails on a regular file on which a file server holds a lease. Waiting for that is safe,
     * since the kernel ends the lease after a time. */
    return fd < 0 && errno == EWOULDBLOCK ? open(path, O_RDONLY | O_CLOEXEC) : fd;
}

static struct error *open_file(struct input *input, const char *path, bool must_be_regular)
{
    int fd = is_standard_input(path) ? dup(STDIN_FILENO)
             : must_be_regular       ? open_without_waiting(path)
                                     : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;

    *input = (struct input){ 0 };
    if (fd < 0)
        return error_from_errno();
    input->file = memory_new(struct file_source);
    *input->file =
        (struct file_source){ { .produce = produce_from_file, .release = release_file }, .fd = fd };
    input->text = &input->file->source;
    if (fstat(fd, &status))
        return error_from_errno();
    if (must_be_regular && !S_ISREG(status.st_mode))
        return error_create(ERROR_SYSTEM, "it is no regular file");

    input->is_seekable = S_ISREG(status.st_mode);
    input->file->size = (uint64_t)status.st_size;
    if (input->is_seekable)
        input->file->start = (uint64_t)lseek(fd, 0, SEEK_CUR);
    /* A larger pipe buffer wakes the writer and the reader less often. If the kernel refuses, reading is only
     * slower. */
    if (S_ISFIFO(status.st_mode))
        fcntl(fd, F_SETPIPE_SZ, (int)MIB);
    return NULL;
}

struct error *input_open_raw(struct input *input, const char *path)
{
    return open_file(input, path, true);
}

static struct error *refuse_foreign(const struct magic *magic, const char *path)
{
    CLEANUP(buffer_deinit) struct buffer quoted = { 0 };

    /* The command is there to be pasted into a shell. */
    buffer_append_string(&quoted, path[0] == '-' ? "'./" : "'");
    for (const char *c = path; *c; c++)
        buffer_append(&quoted, *c == '\'' ? SLICE("'\\''") : (struct slice){ c, 1 });
    buffer_append_byte(&quoted, '\'');
    return error_create(ERROR_FAILED, "it is %s; try: %s %s | foldstack", magic->name, magic->command,
                        is_standard_input(path) ? "FILE" : buffer_string(&quoted));
}

static void add_layer(struct input *input, struct source *(*wrap)(struct source *below))
{
    input->text = wrap(input->text);
    input->is_seekable = false;
}

struct error *input_open_bytes(struct input *input, const char *path, bool must_be_regular)
{
    struct error *error = open_file(input, path, must_be_regular);

    for (int layers = 0; !error; layers++) {
        const struct magic *magic = magic_find(source_peek(input->text, MAGIC_LEN));

        if (magic->kind == MAGIC_FOREIGN)
            return refuse_foreign(magic, path);
        if (magic->kind != MAGIC_ZSTD && magic->kind != MAGIC_GZIP)
            break;
        if (layers == MOST_LAYERS)
            return error_create(ERROR_FAILED, "it is packed more than %d times over", MOST_LAYERS);
        add_layer(input, source_decompress);
    }
    return error;
}

static bool has_enough_lines(struct slice text)
{
    size_t count = 0;

    while (text.len && count < SHORT_HEAD_LINES) {
        struct slice line = slice_trim(slice_take_until(&text, '\n'));

        count += line.len && line.data[0] != '#';
    }
    return count == SHORT_HEAD_LINES;
}

bool input_shorten_head(struct input *input)
{
    struct slice head = source_peek(input->text, MAGIC_LEN);
    double deadline = clock_seconds() + SHORT_HEAD_SECONDS;

    /* Only the file itself can say whether more has come, and a conversion would change the length. */
    if (input->is_seekable || input->text != &input->file->source || magic_find(head)->len)
        return false;
    for (; head.len < INPUT_HEAD_LEN && !input->text->has_ended;
         head = source_peek(input->text, head.len + 1)) {
        int milliseconds = (int)((deadline - clock_seconds()) * 1000);
        struct pollfd file = { input->file->fd, POLLIN };

        if (slice_find_byte(head, '\0'))
            return false;
        if ((milliseconds <= 0 || !poll(&file, 1, milliseconds)) &&
            has_enough_lines(slice_whole_lines(head))) {
            input->short_head_len = slice_whole_lines(head).len;
            return true;
        }
    }
    return false;
}

void input_decode_text(struct input *input)
{
    if (magic_find(source_peek(input->text, MAGIC_LEN))->kind == MAGIC_UTF16)
        add_layer(input, source_from_utf16);

    const struct magic *magic = magic_find(source_peek(input->text, MAGIC_LEN));
    if (magic->kind == MAGIC_UTF8) {
        source_skip(input->text, magic->len);
        input->file->start += magic->len;
    }
    /* A small file is already in memory whole, so it is treated as a stream and not read a second time. */
    input->is_seekable &= input->file->size > INPUT_HEAD_LEN;

    struct slice head = input_head(input);
    if (!slice_find_byte(head, '\n') && slice_find_byte(head, '\r'))
        add_layer(input, source_from_cr_lines);
}

struct error *input_open(struct input *input, const char *path)
{
    struct error *error = input_open_bytes(input, path, false);

    if (!error)
        input_decode_text(input);
    return error;
}

void input_close(struct input *input)
{
    source_destroy(input->text);
    *input = (struct input){ 0 };
}

struct slice input_head(struct input *input)
{
    size_t len = input->short_head_len ? input->short_head_len : INPUT_HEAD_LEN;

    return slice_head(source_peek(input->text, len), len);
}

struct error *input_read_at(const struct input *input, uint64_t offset, char *out, size_t *len)
{
    ssize_t count = descriptor_read_at(input->file->fd, input->file->start + offset, out, *len);

    *len = (size_t)MAX_OF(count, 0);
    return count < 0 ? error_from_errno() : NULL;
}

int input_duplicate(const struct input *input, uint64_t *start)
{
    *start = input->file->start;
    return dup(input->file->fd);
}

uint64_t input_bytes_taken(const struct input *input)
{
    return input->file ? input->file->taken : 0;
}

bool input_size(const char *path, uint64_t *size)
{
    struct stat status;

    if ((is_standard_input(path) ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return false;
    *size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode);
}

struct error *input_failure(struct input *input, struct error *error, const char *path)
{
    struct error *cause = error ? error : source_take_error(input->text);

    error = cause ? error_create(ERROR_FAILED, "cannot read '%s': %s", path, cause->message) : NULL;
    error_destroy(cause);
    return error;
}

const char *input_display_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}
