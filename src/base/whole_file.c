#include "base/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/descriptor.h"

bool whole_file_read(const char *path, struct buffer *bytes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    ssize_t len = -1;

    bytes->len = 0;
    if (fd >= 0 && !fstat(fd, &status))
        len =
            descriptor_read_at(fd, 0, buffer_reserve(bytes, (size_t)status.st_size), (size_t)status.st_size);

    int cause = errno;
    descriptor_close(&fd);
    errno = cause;
    bytes->len = (size_t)MAX_OF(len, 0);
    return len >= 0;
}
