#include "output/flame/flame_label.h"

#include <ctype.h>

#include "base/escape.h"
#include "base/text.h"

void flame_label_deinit(struct flame_label *label)
{
    buffer_deinit(&label->text);
}

static bool is_not_colon(char c)
{
    return c != ':';
}

/* A JIT's ` /path/file.js:3:14`, or the `:file.c:12` of --srcline. */
static struct slice without_location(struct slice name)
{
    struct slice rest = name;

    if (!slice_take_last_while(&rest, is_digit).len || !slice_cut_suffix(&rest, ":"))
        return name;

    struct slice word = slice_take_last_word(&rest);
    if (rest.len && !slice_find(word, "::"))
        return slice_trim_end(rest);
    slice_take_last_while(&word, is_not_colon);
    return slice_cut_suffix(&word, ":") && word.len ? slice_between(name.data, slice_end(word)) : name;
}

static void append_without_templates(struct buffer *out, struct slice name)
{
    const char *kept = name.data;
    size_t depth = 0;

    for (const char *c = name.data + 1; c < slice_end(name); c++) {
        /* The brackets of Rust's `<T as Trait>::f` and Java's `A.<init>` follow no word. */
        bool opens =
            *c == '<' &&
            (depth || (is_word_byte(c[-1]) && !slice_ends_with(slice_between(name.data, c), "operator")));

        if (opens && !depth++) {
            buffer_append(out, slice_between(kept, c));
            kept = c;
        } else if (*c == '>' && c[-1] != '-' && depth && !--depth) {
            kept = c + 1;
        }
    }
    buffer_append(out, slice_between(kept, slice_end(name)));
}

/* Dots part the names of Java and Go, but not `memcpy.cold`. */
static bool has_dotted_parts(struct slice name)
{
    bool has_capital = false;

    for (size_t i = 0; i < name.len; i++)
        has_capital |= isupper((unsigned char)name.data[i]) || name.data[i] == '/';
    return has_capital && !slice_find(name, "::") && !is_digit(slice_last(name));
}

void flame_label_set(struct flame_label *label, struct slice name)
{
    label->text.len = 0;
    if (name.len)
        append_without_templates(&label->text, without_location(name));

    struct slice text = buffer_slice(&label->text);
    bool parts_at_dots = has_dotted_parts(text);
    size_t depth = 0;

    label->forms[0] = name;
    label->forms[1] = label->forms[2] = text;
    for (size_t i = 1; i < text.len; i++) {
        char before = text.data[i - 1], c = text.data[i];
        bool follows_separator = before == '/' || (before == '.' && parts_at_dots) ||
                                 (before == ':' && i > 1 && text.data[i - 2] == ':');

        depth += is_one_of(before, "<([{") - (depth && is_one_of(before, ">)]}"));
        if (follows_separator && !depth && c != ':' && !is_digit(c)) {
            label->forms[1] = label->forms[2];
            label->forms[2] = slice_skip(text, i);
        }
    }
}

void flame_label_append(struct buffer *out, const struct flame_label *label, size_t columns)
{
    for (size_t i = 0; i < LABEL_FORMS; i++) {
        if (text_head(label->forms[i], columns).len == label->forms[i].len) {
            escape_for_xml(out, label->forms[i]);
            return;
        }
    }
    escape_for_xml(out, text_head(label->forms[LABEL_FORMS - 1], columns - 1));
    buffer_append_string(out, "…");
}
