#include "base/descriptor.h"

#include <errno.h>
#include <unistd.h>

ssize_t descriptor_read_at(int fd, uint64_t offset, char *out, size_t len)
{
    size_t done = 0;

    for (ssize_t count = 1; count && done < len; done += (size_t)count) {
        count = TEMP_FAILURE_RETRY(pread(fd, out + done, len - done, (off_t)(offset + done)));
        if (count < 0)
            return -1;
    }
    return (ssize_t)done;
}

bool descriptor_write(int fd, struct slice bytes)
{
    while (bytes.len) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data, bytes.len));

        if (count < 0)
            return false;
        bytes = slice_skip(bytes, (size_t)count);
    }
    return true;
}

void descriptor_close(const int *fd)
{
    if (*fd > 0)
        close(*fd);
}
