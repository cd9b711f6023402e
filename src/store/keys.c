#include "store/keys.h"

#define PATH_NAME "path"
#define PATH_KEY SIZE_MAX

/* Nothing after the last. */
static struct slice take_name(struct slice *pattern)
{
    slice_take_until(pattern, '{');
    return slice_take_until(pattern, '}');
}

bool keys_find(const struct layout *layout, struct slice name, size_t *key)
{
    struct slice rest = slice_from_string(layout->pattern);

    for (*key = 0; rest.len; ++*key) {
        if (slice_equal(take_name(&rest), name) && name.len)
            return true;
    }
    *key = PATH_KEY;
    return slice_is(name, PATH_NAME);
}

struct slice keys_value(const struct entry *file, size_t key)
{
    if (key == PATH_KEY)
        return slice_from_string(file->path);

    struct slice rest = slice_from_string(file->keys);
    for (size_t i = 0; i < key; i++)
        slice_take_until(&rest, '/');
    return slice_take_until(&rest, '/');
}

void keys_describe(struct buffer *out, const struct layout *layout)
{
    for (struct slice rest = slice_from_string(layout->pattern), name; (name = take_name(&rest)).len;) {
        if (!slice_is(name, PATH_NAME))
            buffer_printf(out, "%.*s, ", SLICE_ARGS(name));
    }
    buffer_append_string(out, PATH_NAME);
}
