#include "symbols/source_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/descriptor.h"

#define LARGEST_SOURCE (64 * MIB)

/* The path comes from the input, so it may name a FIFO or a device, which is not even opened. */
static bool try_path(struct source_file *file, const char *folder, struct slice path)
{
    struct stat status;

    file->path.len = 0;
    buffer_printf(&file->path, "%s%s%.*s", folder,
                  *folder && slice_last(slice_from_string(folder)) != '/' && slice_first(path) != '/' ? "/"
                                                                                                      : "",
                  SLICE_ARGS(path));
    if (stat(buffer_string(&file->path), &status) || !S_ISREG(status.st_mode) || !status.st_size ||
        (uint64_t)status.st_size > LARGEST_SOURCE)
        return false;

    CLEANUP(descriptor_close) int fd = open(buffer_string(&file->path), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    size_t size = (size_t)status.st_size;
    char *text = buffer_reserve(&file->text, size);
    ssize_t len = fd < 0 ? -1 : descriptor_read_at(fd, 0, text, size);

    if (len <= 0 || memchr(text, '\0', (size_t)len))
        return false;
    file->text.len = (size_t)len;
    file->modified = status.st_mtime;
    return true;
}

static bool try_folder(struct source_file *file, const char *folder, struct slice path)
{
    for (; path.len; slice_take_until(&path, '/')) {
        if (slice_first(path) != '/' && try_path(file, folder, path))
            return true;
    }
    return false;
}

/* `com.acme.Cart.add` lies in `com/acme/`. The JVM's own form is `Lcom/acme/Cart;::add`. */
static void append_package(struct buffer *out, struct slice function)
{
    bool has_slashes = slice_find(function, ";::") && slice_cut_prefix(&function, "L");
    struct slice name = slice_take_until(&function, has_slashes ? ';' : '(');

    for (int ends = has_slashes ? 1 : 2; ends > 0; ends--) {
        const char *last = slice_find_last_byte(name, has_slashes ? '/' : '.');

        name = last ? slice_between(name.data, last) : SLICE("");
    }
    while (name.len) {
        buffer_append(out, slice_take_until(&name, has_slashes ? '/' : '.'));
        buffer_append_byte(out, '/');
    }
}

static bool is_for_jvm(struct slice path)
{
    return slice_ends_with(path, ".java") || slice_ends_with(path, ".kt") || slice_ends_with(path, ".scala");
}

static bool find(struct source_file *file, const struct source_search *search, struct slice path,
                 struct slice function)
{
    CLEANUP(buffer_deinit) struct buffer whole = { 0 };

    slice_cut_prefix(&path, "file://");
    if (is_for_jvm(path) && !slice_find_byte(path, '/'))
        append_package(&whole, function);
    buffer_append(&whole, path);
    vector_for_each (folder, search->folders) {
        if (try_folder(file, *folder, buffer_slice(&whole)))
            return true;
    }
    return (search->symfs && try_path(file, search->symfs, path)) ||
           try_path(file, "", buffer_slice(&whole)) || (whole.len > path.len && try_path(file, "", path));
}

void source_file_init(struct source_file *file, const struct source_search *search, struct slice path,
                      struct slice function)
{
    *file = (struct source_file){ 0 };
    if (!find(file, search, path, function))
        file->path.len = 0;

    struct slice rest = buffer_slice(&file->text);
    slice_cut_prefix(&rest, "\xef\xbb\xbf");
    while (rest.len) {
        struct slice line = slice_take_until(&rest, '\n');

        slice_cut_suffix(&line, "\r");
        vector_push(&file->lines, line);
    }
}

void source_file_deinit(struct source_file *file)
{
    buffer_deinit(&file->path);
    buffer_deinit(&file->text);
    vector_deinit(&file->lines);
}
