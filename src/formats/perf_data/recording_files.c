#include "formats/perf_data/recording_files.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"

#define MAGIC_SIZE 8

static bool has_magic(struct slice head)
{
    return slice_starts_with(head, "PERFILE2") || slice_starts_with(head, "2ELIFREP");
}

bool recording_recognise(struct source *bytes)
{
    return has_magic(source_peek(bytes, MAGIC_SIZE));
}

static bool is_recording_folder(const char *path)
{
    CLEANUP(buffer_deinit) struct buffer inner = { 0 };

    buffer_printf(&inner, "%s/data.0", path);
    if (access(buffer_string(&inner), F_OK))
        return false;
    inner.len -= strlen(".0");

    CLEANUP(descriptor_close) int fd = open(buffer_string(&inner), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char head[MAGIC_SIZE];
    ssize_t len = descriptor_read_at(fd, 0, head, sizeof(head));

    /* Whoever reads it for good tells why it cannot be read. */
    return fd >= 0 && (len < 0 || has_magic((struct slice){ head, (size_t)len }));
}

static bool is_part(struct slice name)
{
    return slice_is(name, "data") || (slice_cut_prefix(&name, "data.") && slice_all(name, is_digit));
}

const struct folder_layout recording_folder = { "data", is_recording_folder, is_part };
