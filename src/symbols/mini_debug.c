#include "symbols/mini_debug.h"

#include <lzma.h>

#include "base/buffer.h"

/* For the unpacked file, and for xz's dictionary. Symbol tables are far smaller. */
#define MEMORY_MAX (512 * MIB)
#define STEP (64 * KIB)

static bool unpack(struct slice packed, struct buffer *out)
{
    lzma_stream stream = { .next_in = (const uint8_t *)packed.data, .avail_in = packed.len };
    lzma_ret result = lzma_stream_decoder(&stream, MEMORY_MAX, 0);

    while (result == LZMA_OK && out->len < MEMORY_MAX) {
        stream.next_out = (uint8_t *)buffer_reserve(out, STEP);
        stream.avail_out = STEP;
        result = lzma_code(&stream, LZMA_FINISH);
        out->len += STEP - stream.avail_out;
    }
    lzma_end(&stream);
    if (result == LZMA_MEM_ERROR)
        memory_exhausted();
    return result == LZMA_STREAM_END;
}

struct elf_file *mini_debug_open(const struct elf_file *binary, struct file_fault *fault)
{
    CLEANUP(buffer_deinit) struct buffer bytes = { 0 };
    struct slice packed = elf_file_section_bytes(binary, ".gnu_debugdata");

    if (!packed.len)
        return NULL;

    struct elf_file *file =
        unpack(packed, &bytes) ? elf_file_from_bytes(buffer_slice(&bytes), binary->path) : NULL;
    if (!file)
        file_fault_set(fault, FAULT_DAMAGED_MINI_DEBUG, binary->path);
    return file;
}
