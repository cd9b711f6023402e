#include "formats/perf/perf_frame.h"

#include "symbols/symbol_tidy.h"

size_t perf_frame_last_group(struct slice text)
{
    size_t depth = 0;

    if (slice_last(text) != ')')
        return text.len;
    for (size_t i = text.len; i-- > 0;) {
        if (text.data[i] == ')')
            depth++;
        else if (text.data[i] == '(' && !--depth)
            return i;
    }
    return text.len;
}

static size_t module_start(struct slice text)
{
    size_t start = perf_frame_last_group(text);

    if (start < text.len && (!start || is_blank(text.data[start - 1])))
        return start;

    /* A path may hold a parenthesis that has no partner. */
    const char *path = slice_last(text) == ')' ? slice_find(text, " (/") : NULL;
    return path ? (size_t)(path + 1 - text.data) : text.len;
}

bool perf_frame_has_module(struct slice text)
{
    return module_start(text) < text.len;
}

static uint64_t hex_value(struct slice digits)
{
    uint64_t value = 0;

    for (size_t i = 0; i < digits.len; i++)
        value = value << 4 |
                (uint64_t)(is_digit(digits.data[i]) ? digits.data[i] - '0' : digits.data[i] - 'a' + 10);
    return value;
}

struct perf_frame perf_frame_parse(struct slice line)
{
    slice_take_while(&line, is_blank);

    struct perf_frame frame = { slice_take_while(&line, is_hex), .module = SLICE("") };
    struct slice text = slice_trim(line);
    size_t start = module_start(text);

    if (start < text.len) {
        /* -F +dsoff gives the module an offset too. */
        frame.module = symbol_without_offset(slice_between(text.data + start + 1, slice_end(text) - 1));
        text.len = start ? start - 1 : 0;
    }
    frame.address = hex_value(frame.printed_address);
    frame.symbol = symbol_without_offset(text);
    frame.has_offset = frame.symbol.len < text.len;
    if (frame.has_offset)
        frame.offset = hex_value(slice_skip(text, frame.symbol.len + strlen("+0x")));
    return frame;
}
