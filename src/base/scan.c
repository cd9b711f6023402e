#include "base/scan.h"

static size_t indented_run(struct slice text, char indent)
{
    struct slice rest = text;

    do
        slice_take_until(&rest, '\n');
    while (rest.len && rest.data[0] == indent);
    return text.len - rest.len;
}

static size_t common_suffix(const char *a_end, const char *b_end, size_t len)
{
    size_t same = 0;

    while (same + 8 <= len && !memcmp(a_end - same - 8, b_end - same - 8, 8))
        same += 8;
    while (same < len && *(a_end - same - 1) == *(b_end - same - 1))
        same++;
    return same;
}

static size_t line_ends(struct slice text, uint32_t *ends)
{
    size_t count = 0;

    for (const char *end = slice_find_byte(text, '\n'); end;
         end = slice_find_byte(slice_from(end + 1, text), '\n'))
        ends[count++] = (uint32_t)(end - text.data);
    return count;
}

const struct scanner scanner_portable = { "portable", indented_run, common_suffix, line_ends };

const struct scanner *scanner_fastest(void)
{
    const struct scanner *vector = scanner_avx2();

    if (!vector)
        vector = scanner_neon();
    return vector ? vector : &scanner_portable;
}
