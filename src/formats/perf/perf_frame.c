#include "formats/perf/perf_frame.h"

#include "formats/symbol_tidy.h"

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

void perf_frame_split(struct perf_frame *frame, struct slice text)
{
    text = slice_trim(text);

    size_t start = module_start(text);
    frame->symbol = text;
    frame->module = SLICE("");
    if (start == text.len)
        return;
    frame->symbol.len = start ? start - 1 : 0;
    /* -F +dsoff gives the module an offset too. */
    frame->module = symbol_without_offset(slice_between(text.data + start + 1, slice_end(text) - 1));
}
