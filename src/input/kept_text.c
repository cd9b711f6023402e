#include "input/kept_text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/leftovers.h"
#include "base/memory.h"

struct copying_source {
    struct source source;
    int fd; /* borrowed */
};

static size_t produce_and_copy(struct source *source, char *out, size_t capacity)
{
    size_t len = source_read(source->below, out, capacity);

    if (!descriptor_write(((struct copying_source *)source)->fd, (struct slice){ out, len })) {
        source->error = error_create(ERROR_SYSTEM, "cannot keep a copy in TMPDIR: %m");
        return 0;
    }
    if (!len)
        source_end_with(source, NULL);
    return len;
}

static int open_unlinked_file(void)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    const char *folder = getenv("TMPDIR");

    /* /tmp is often memory, and the text may be gigabytes. */
    buffer_printf(&path, "%s/foldstack-XXXXXX", folder && *folder ? folder : "/var/tmp");
    buffer_string(&path);

    int fd = leftovers_create(path.data);
    if (fd >= 0)
        unlink(path.data);
    leftovers_forget(path.data);
    return fd;
}

struct error *kept_text_init(struct kept_text *kept, struct input *input)
{
    *kept = (struct kept_text){ 0 };
    kept->fd = input->is_seekable ? input_duplicate(input, &kept->start) : open_unlinked_file();
    if (kept->fd < 0)
        return error_create(ERROR_SYSTEM, "cannot keep %s: %m",
                            input->is_seekable ? "it open" : "a copy in TMPDIR");
    if (!input->is_seekable) {
        struct copying_source *copier = memory_new(struct copying_source);

        *copier = (struct copying_source){ { .produce = produce_and_copy, .below = input->text }, kept->fd };
        input->text = &copier->source;
    }
    return NULL;
}

void kept_text_deinit(struct kept_text *kept)
{
    descriptor_close(&kept->fd);
    *kept = (struct kept_text){ 0 };
}

struct error *kept_text_append(const struct kept_text *kept, uint64_t offset, size_t len, struct buffer *out)
{
    ssize_t count = descriptor_read_at(kept->fd, kept->start + offset, buffer_reserve(out, len), len);

    if (count < 0)
        return error_create(ERROR_FAILED, "cannot read an input again: %m");
    if ((size_t)count + 1 < len)
        return error_create(ERROR_FAILED, "cannot read an input again: it has shrunk");
    out->len += (size_t)count;
    if (slice_last(buffer_slice(out)) != '\n')
        buffer_append_byte(out, '\n');
    return NULL;
}
