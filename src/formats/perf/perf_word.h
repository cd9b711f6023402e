/* perf pads its fields, so the room that a word takes tells which field it is. */
#pragma once

#include "base/slice.h"

struct word {
    struct slice text;
    size_t span; /* columns from the end of the word before it */
};

/* perf prints an address 16 wide, after a tab or a space. */
#define PERF_ADDRESS_SPAN 17

static ALWAYS_INLINE struct word take_last_word(struct slice *text)
{
    slice_take_last_while(text, is_blank);

    size_t end = text->len;
    struct slice word = slice_take_last_while(text, is_not_blank);

    slice_take_last_while(text, is_blank);
    /* The first field of a line has no space before it. */
    return (struct word){ word, end - text->len + !text->len };
}

static inline struct word take_first_word(struct slice *text)
{
    size_t before = text->len;
    struct slice word = slice_take_word(text);

    return (struct word){ word, before - text->len };
}

static inline bool is_address(struct word word)
{
    return word.span >= PERF_ADDRESS_SPAN && word.text.len <= 16 && slice_all(word.text, is_hex);
}
