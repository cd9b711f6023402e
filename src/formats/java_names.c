#include "formats/java_names.h"

void java_append_with_short_packages(struct buffer *out, struct slice method)
{
    size_t dots = 0;

    for (size_t i = 0; i < method.len; i++)
        dots += method.data[i] == '.';
    for (; dots > 1; dots--) {
        struct slice package = slice_take_until(&method, '.');
        size_t len = 1;

        /* A letter may take several bytes. */
        while (len < package.len && (package.data[len] & 0xc0) == 0x80)
            len++;
        buffer_append(out, slice_head(package, len));
        buffer_append_byte(out, '.');
    }
    buffer_append(out, method);
}

struct slice java_root_name(struct buffer *scratch, struct slice name, const struct java_options *options)
{
    struct slice stem = name;

    if (!options->keep_thread_numbers && slice_take_last_while(&stem, is_digit).len &&
        slice_cut_suffix(&stem, "-"))
        name = stem;
    if (name.len && !slice_find_byte(name, '\n') && !slice_find_byte(name, '\r'))
        return name;
    scratch->len = 0;
    for (size_t i = 0; i < name.len; i++) {
        if (!slice_starts_with(slice_skip(name, i), "\r\n"))
            buffer_append_byte(scratch, (char)(is_one_of(name.data[i], "\r\n") ? ' ' : name.data[i]));
    }
    return name.len ? buffer_slice(scratch) : SLICE("[unknown]");
}
