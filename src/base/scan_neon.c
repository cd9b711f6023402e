#include "base/scan.h"

#if defined(__aarch64__) && defined(__AARCH64EL__)

#include <arm_neon.h>

static uint8x16_t load(const char *bytes)
{
    return vld1q_u8((const uint8_t *)bytes);
}

/* Four bits for each of the 16 results of a comparison. */
static uint64_t nibbles(uint8x16_t results)
{
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(results), 4)), 0);
}

static size_t indented_run(struct slice text, char indent)
{
    size_t done = 0;

    for (; done + 16 < text.len; done += 16) {
        uint8x16_t line_ends = vceqq_u8(load(text.data + done), vdupq_n_u8('\n'));
        uint8x16_t indented = vceqq_u8(load(text.data + done + 1), vdupq_n_u8((uint8_t)indent));
        uint64_t ends = nibbles(vbicq_u8(line_ends, indented));

        if (ends)
            return done + (size_t)__builtin_ctzll(ends) / 4 + 1;
    }
    return done + scanner_portable.indented_run(slice_skip(text, done), indent);
}

static size_t common_suffix(const char *a_end, const char *b_end, size_t len)
{
    size_t same = 0;

    for (; same + 16 <= len; same += 16) {
        uint64_t different = ~nibbles(vceqq_u8(load(a_end - same - 16), load(b_end - same - 16)));

        if (different)
            return same + (size_t)__builtin_clzll(different) / 4;
    }
    return same + scanner_portable.common_suffix(a_end - same, b_end - same, len - same);
}

static size_t line_ends(struct slice text, uint32_t *ends)
{
    size_t count = 0, done = 0;

    for (; done + 16 <= text.len; done += 16) {
        uint64_t bits = nibbles(vceqq_u8(load(text.data + done), vdupq_n_u8('\n'))) & 0x1111111111111111;

        for (; bits; bits &= bits - 1)
            ends[count++] = (uint32_t)(done + (size_t)__builtin_ctzll(bits) / 4);
    }
    for (; done < text.len; done++) {
        if (text.data[done] == '\n')
            ends[count++] = (uint32_t)done;
    }
    return count;
}

/* Every AArch64 CPU that runs Linux has NEON. */
const struct scanner *scanner_neon(void)
{
    static const struct scanner scanner = { "NEON", indented_run, common_suffix, line_ends };

    return &scanner;
}

#else

const struct scanner *scanner_neon(void)
{
    return NULL;
}

#endif
