#include "analysis/source_extent.h"

#include "profile/frame.h"

/* The name as its definition has it: `put` of `ns::Map<int>::put(int) const` or of `put.part.0`. */
static struct slice own_name(struct slice function)
{
    static const char *const endings[] = { "part", "isra", "constprop", "cold", "lto_priv", "llvm", "const" };
    struct slice name = { 0 };
    int depth = 0;

    frame_take_mark(&function);
    /* V8 puts the file after the name. */
    if (slice_starts_with(function, "JS:") || slice_starts_with(function, "LazyCompile:"))
        function = slice_take_until(&function, ' ');
    while (function.len) {
        struct slice word = slice_take_while(&function, is_word_byte);
        bool is_name = word.len && depth <= 0 && !is_digit(word.data[0]) &&
                       !(word.len == 17 && word.data[0] == 'h' && slice_all(slice_skip(word, 1), is_hex));

        for (size_t i = 0; i < ARRAY_LEN(endings); i++)
            is_name &= !name.len || !slice_is(word, endings[i]);
        name = is_name ? word : name;
        if (function.len)
            depth += is_one_of(function.data[0], "<([") - is_one_of(function.data[0], ">)]");
        function = slice_skip(function, function.len > 0);
    }
    return name;
}

static bool may_define(struct slice line, struct slice name)
{
    line = slice_trim(line);
    if (slice_last(line) == ';' || is_one_of(slice_first(line), "/*#"))
        return false;
    while (line.len) {
        struct slice word = slice_take_while(&line, is_word_byte);

        if (slice_equal(word, name) && is_one_of(slice_first(slice_trim_start(line)), "(<["))
            return true;
        line = slice_skip(line, line.len > 0);
    }
    return false;
}

static size_t indent_of(struct slice line)
{
    return slice_take_while(&line, is_blank).len;
}

/* Braces, labels and the preprocessor's lines belong to a function even at its own indentation. */
static bool continues(struct slice line, size_t indent)
{
    struct slice text = slice_trim(line);

    return !text.len || indent_of(line) > indent || is_one_of(text.data[0], "{)#") ||
           slice_is(text, "where") || (slice_cut_suffix(&text, ":") && slice_all(text, is_word_byte));
}

struct source_extent source_extent_find(const struct slice *lines, size_t count, size_t from,
                                        struct slice function)
{
    struct slice name = own_name(function);

    for (size_t first = from; name.len && first < count; first++) {
        if (!may_define(lines[first], name))
            continue;

        size_t indent = indent_of(lines[first]), end = first + 1;
        while (end < count && continues(lines[end], indent))
            end++;
        if (end < count && indent_of(lines[end]) == indent && slice_first(slice_trim(lines[end])) == '}')
            end++;
        while (!slice_trim(lines[end - 1]).len)
            end--;
        return (struct source_extent){ first, end };
    }
    return (struct source_extent){ count, count };
}
