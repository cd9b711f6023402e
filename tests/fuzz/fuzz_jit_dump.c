#include <sys/mman.h>

#include "base/descriptor.h"
#include "fuzz/target.h"
#include "symbols/jit_dump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CLEANUP(descriptor_close) int fd = memfd_create("dump", 0);
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    uint64_t latest = 0;

    if (!descriptor_write(fd, (struct slice){ (const char *)data, size }))
        abort();
    buffer_printf(&path, "/proc/self/fd/%d", fd);

    struct jit_dump *dump = jit_dump_open(&(struct debug_paths){ 0 }, buffer_string(&path),
                                          &(struct provenance){ ORIGIN_ELSEWHERE }, 0, true);
    for (const struct jit_event *event; (event = jit_dump_take_event(dump, UINT64_MAX));
         latest = event->time) {
        uint64_t last = event->end - event->start - 1;
        struct jit_answer answer = jit_dump_find(dump, event->place + last, size & 1);

        if (event->time < latest || event->start >= event->end || answer.offset != last ||
            strlen(answer.name) > size || (answer.file && strlen(answer.file) > size))
            abort();
    }
    jit_dump_destroy(dump);
    return 0;
}
