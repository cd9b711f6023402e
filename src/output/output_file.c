#include "output/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/escape.h"
#include "base/leftovers.h"
#include "base/memory.h"

#define MOST_LINKS 40

static struct error *write_error(const struct output_file *file)
{
    enum error_kind kind = errno == EPIPE ? ERROR_CLOSED_PIPE : ERROR_FAILED;

    if (!file->name)
        return error_create(kind, "cannot write to standard output: %m");
    return error_create(kind, "cannot write '%s': %m", file->name);
}

struct slice output_path_stem(const char *path, enum compression *compression)
{
    struct slice stem = slice_from_string(path ? path : "");

    *compression = COMPRESSION_NONE;
    if (slice_cut_suffix(&stem, ".zst"))
        *compression = COMPRESSION_ZSTD;
    else if (slice_cut_suffix(&stem, ".gz"))
        *compression = COMPRESSION_GZIP;
    return stem;
}

/* `name` in the folder of `path`. The caller owns the result. */
static char *path_beside(const char *path, struct slice name)
{
    struct slice whole = slice_from_string(path);
    struct buffer result = { 0 };

    if (slice_first(name) != '/')
        buffer_append(&result, slice_head(whole, whole.len - slice_base_name(whole).len));
    buffer_append(&result, name);
    buffer_append_byte(&result, '\0');
    return memory_checked(result.data);
}

/* A link stays, and its target is replaced, which need not exist yet. NULL if the way leads through /proc,
 * as that of /dev/stdout does: such a file is already open, perhaps for appending. */
static char *follow_links(const char *path)
{
    char *current = memory_checked(strdup(path));
    char target[PATH_MAX];

    for (int links = 0; links < MOST_LINKS; links++) {
        if (!strncmp(current, "/proc/", 6) || !strncmp(current, "/dev/fd/", 8))
            break;

        ssize_t len = readlink(current, target, sizeof(target));
        if (len < 0)
            return current;

        char *next = path_beside(current, (struct slice){ target, (size_t)len });
        free(current);
        current = next;
    }
    free(current);
    return NULL;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);

    umask(mask);
    return 0666 & ~mask;
}

static int open_path(struct output_file *file, const char *path)
{
    struct stat older;
    bool exists = !stat(path, &older);

    if (!exists && (errno != ENOENT || !*path))
        return -1;
    if (!exists || S_ISREG(older.st_mode))
        file->final_path = follow_links(path);
    if (!file->final_path)
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    /* Renaming would get around a file's write protection. */
    if (exists && access(path, W_OK))
        return -1;

    file->temporary_path = path_beside(file->final_path, SLICE(".foldstack-XXXXXX"));
    int fd = leftovers_create(file->temporary_path);
    if (fd < 0)
        return fd;
    /* Only root can hand a file to another user, and only root needs to. */
    if (exists && fchown(fd, older.st_uid, older.st_gid) != 0)
        errno = 0;
    fchmod(fd, exists ? older.st_mode & 0777 : default_mode());
    return fd;
}

struct error *output_file_open(struct output_file *file, const char *path)
{
    enum compression compression;

    *file = (struct output_file){ .name = output_is_standard(path) ? NULL : path };
    file->fd = file->name ? open_path(file, file->name) : dup(STDOUT_FILENO);
    if (file->fd < 0) {
        struct error *error = write_error(file);

        free(file->temporary_path);
        file->temporary_path = NULL;
        return error;
    }
    output_path_stem(path, &compression);
    file->compressor = compressor_create(compression);
    file->is_terminal = isatty(file->fd);
    return NULL;
}

struct error *output_file_open_scratch(struct output_file *file, const char *path)
{
    *file = (struct output_file){ .name = path,
                                  .fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) };
    if (file->fd < 0)
        return write_error(file);
    if (slice_ends_with(slice_from_string(path), ".zst"))
        file->compressor = compressor_create(COMPRESSION_QUICK_ZSTD);
    return NULL;
}

bool output_make_folders(const char *path)
{
    CLEANUP(memory_release) char *copy = memory_checked(strdup(path));

    for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (access(copy, F_OK) && mkdir(copy, 0777) && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

static void forget_temporary(struct output_file *file)
{
    leftovers_forget(file->temporary_path);
    free(file->temporary_path);
    file->temporary_path = NULL;
}

void output_file_deinit(struct output_file *file)
{
    descriptor_close(&file->fd);
    if (file->temporary_path) {
        unlink(file->temporary_path);
        forget_temporary(file);
    }
    free(file->final_path);
    compressor_destroy(file->compressor);
    error_destroy(file->error);
    buffer_deinit(&file->text);
    *file = (struct output_file){ 0 };
}

static void write_text(struct output_file *file, struct slice bytes, bool is_last)
{
    CLEANUP(buffer_deinit) struct buffer escaped = { 0 };

    if (file->is_terminal) {
        escape_lines_for_terminal(&escaped, bytes);
        bytes = buffer_slice(&escaped);
    }
    if (file->compressor && !file->error)
        bytes = compressor_feed(file->compressor, bytes, is_last);
    if (!file->error && !descriptor_write(file->fd, bytes))
        file->error = write_error(file);
}

void output_file_flush(struct output_file *file)
{
    write_text(file, buffer_slice(&file->text), false);
    file->text.len = 0;
}

void output_file_write(struct output_file *file, struct slice more)
{
    if (file->text.len)
        output_file_flush(file);
    write_text(file, more, false);
}

struct window_size output_file_window(const struct output_file *file)
{
    struct winsize window = { 0 };

    if (file->is_terminal)
        ioctl(file->fd, TIOCGWINSZ, &window);
    return (struct window_size){ window.ws_row, window.ws_col };
}

void output_file_clear_screen(struct output_file *file)
{
    output_file_flush(file);
    if (file->is_terminal && !file->error && !descriptor_write(file->fd, SLICE("\033[H\033[J")))
        file->error = write_error(file);
}

struct error *output_file_commit(struct output_file *file)
{
    write_text(file, buffer_slice(&file->text), true);
    /* A network file system may report a full disk only now. */
    if (close(file->fd) && !file->error)
        file->error = write_error(file);
    file->fd = -1;
    if (file->temporary_path && !file->error) {
        if (rename(file->temporary_path, file->final_path))
            file->error = write_error(file);
        else
            forget_temporary(file);
    }

    struct error *error = file->error;
    file->error = NULL;
    return error;
}
