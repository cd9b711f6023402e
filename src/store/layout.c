#include "store/layout.h"

#include "store/percent_code.h"

#define KEYS_MAX 16

struct binding {
    struct slice key, value;
};

struct bindings {
    struct binding items[KEYS_MAX];
    size_t len;
};

static const struct binding *find_key(const struct bindings *bindings, struct slice key)
{
    for (size_t i = 0; i < bindings->len; i++) {
        if (slice_equal(bindings->items[i].key, key))
            return &bindings->items[i];
    }
    return NULL;
}

static struct slice text_of(const char *string)
{
    return slice_from_string(string ? string : "");
}

struct error *layout_check(const struct layout *layout)
{
    struct bindings keys = { 0 };

    for (struct slice rest = text_of(layout->pattern); slice_find_byte(rest, '{');) {
        slice_take_until(&rest, '{');

        struct slice key = slice_take_while(&rest, is_word_byte);
        if (!key.len || !slice_cut_prefix(&rest, "}") || find_key(&keys, key) || keys.len == KEYS_MAX)
            return error_create(ERROR_USAGE,
                                "--layout takes up to %d different keys of letters, digits and _, as in "
                                "'{date}/{host}/*'",
                                KEYS_MAX);
        keys.items[keys.len++].key = key;
    }
    for (struct slice rest = text_of(layout->group_by); rest.len;) {
        struct slice key = slice_take_until(&rest, ',');

        if (!find_key(&keys, key))
            return error_create(ERROR_USAGE, "cannot group by '%.*s', as --layout has no {%.*s}",
                                SLICE_ARGS(key), SLICE_ARGS(key));
    }
    return NULL;
}

/* A key matches the shortest text with which the rest of the pattern matches too. */
static bool match(struct slice pattern, struct slice path, struct bindings *bindings)
{
    while (pattern.len && !is_one_of(pattern.data[0], "{*")) {
        if (!path.len || (pattern.data[0] == '?' ? path.data[0] == '/' : pattern.data[0] != path.data[0]))
            return false;
        pattern = slice_skip(pattern, 1);
        path = slice_skip(path, 1);
    }
    if (!pattern.len)
        return !path.len;
    if (slice_starts_with(pattern, "**/") && match(slice_skip(pattern, 3), path, bindings))
        return true;

    bool is_key = slice_cut_prefix(&pattern, "{"),
         spans_folders = !is_key && slice_cut_prefix(&pattern, "**");
    struct slice key = is_key ? slice_take_until(&pattern, '}') : SLICE("");
    size_t place = bindings->len;

    if (!is_key && !spans_folders)
        slice_cut_prefix(&pattern, "*");
    for (size_t len = is_key; len <= path.len && (spans_folders || !len || path.data[len - 1] != '/');
         len++) {
        bindings->len = place;
        if (is_key)
            bindings->items[bindings->len++] = (struct binding){ key, slice_head(path, len) };
        if (match(pattern, slice_skip(path, len), bindings))
            return true;
    }
    bindings->len = place;
    return false;
}

static bool bind_keys(const struct layout *layout, struct slice path, bool has_no_base,
                      struct bindings *bindings)
{
    struct slice pattern = text_of(layout->pattern);

    bindings->len = 0;
    while (pattern.len && !match(pattern, path, bindings)) {
        slice_take_until(&path, '/');
        if (!has_no_base || !path.len)
            return false;
    }
    return true;
}

bool layout_append_group(const struct layout *layout, struct slice path, bool has_no_base, struct buffer *out)
{
    struct bindings bindings;

    if (!bind_keys(layout, path, has_no_base, &bindings))
        return false;
    for (struct slice keys = text_of(layout->group_by); keys.len;) {
        const struct binding *binding = find_key(&bindings, slice_take_until(&keys, ','));

        if (!binding)
            return false;
        buffer_printf(out, "%.*s=", SLICE_ARGS(binding->key));
        percent_encode(out, binding->value);
        buffer_append_byte(out, '/');
    }
    return true;
}

bool layout_append_keys(const struct layout *layout, struct slice path, bool has_no_base, struct buffer *out)
{
    struct bindings bindings;

    if (!bind_keys(layout, path, has_no_base, &bindings))
        return false;
    for (size_t i = 0; i < bindings.len; i++) {
        buffer_append_string(out, i ? "/" : "");
        buffer_append(out, bindings.items[i].value);
    }
    return true;
}
