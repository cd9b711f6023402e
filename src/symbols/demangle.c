#include "symbols/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/memory.h"

#define RUST_HASH_DIGITS 16

static bool is_mangled_byte(char c)
{
    return is_word_byte(c) || c == '$' || c == '.';
}

void demangle_append(struct buffer *out, struct slice name, bool with_arguments)
{
    struct slice rest = name;

    if (slice_starts_with(name, "_Z") || slice_starts_with(name, "_R")) {
        struct slice symbol = slice_take_while(&rest, is_mangled_byte);
        CLEANUP(memory_release) char *mangled = memory_copy_string(symbol);
        CLEANUP(memory_release)
        char *plain = cplus_demangle(mangled, with_arguments ? DMGL_PARAMS | DMGL_ANSI : 0);
        memory_check_errno();
        buffer_append_string(out, plain ? plain : mangled);
    }
    buffer_append(out, rest);
}

/* Takes an escape off `text` and returns its character; or returns NUL. */
static char take_rust_escape(struct slice *text)
{
    static const struct {
        const char *escape;
        char character;
    } escapes[] = { { "$SP$", '@' }, { "$BP$", '*' }, { "$RF$", '&' }, { "$LT$", '<' },
                    { "$GT$", '>' }, { "$LP$", '(' }, { "$RP$", ')' }, { "$C$", ',' } };

    for (size_t i = 0; i < ARRAY_LEN(escapes); i++) {
        if (slice_cut_prefix(text, escapes[i].escape))
            return escapes[i].character;
    }
    if (text->len < 5 || !slice_starts_with(*text, "$u") || text->data[2] < '2' || text->data[2] > '7' ||
        !is_hex(text->data[3]) || text->data[4] != '$')
        return '\0';

    char character = (char)strtol(text->data + 2, NULL, 16);
    *text = slice_skip(*text, 5);
    return character;
}

/* A Java class can be called `A$C$1`, and a file `a..b`. */
static bool is_rust(struct slice name)
{
    if (slice_find(name, "$LT$") || slice_find(name, "$u7b$") || slice_find(name, "$u20$"))
        return true;
    for (const char *hash; (hash = slice_find(name, "::h"));) {
        name = slice_between(hash + strlen("::h"), slice_end(name));
        if (slice_take_while(&name, is_hex).len == RUST_HASH_DIGITS)
            return true;
    }
    return false;
}

void demangle_append_repaired(struct buffer *out, struct slice name)
{
    bool is_at_component = true;

    if (!is_rust(name)) {
        buffer_append(out, name);
        return;
    }
    while (name.len) {
        /* A component may not start with a `$`, so rustc puts a `_` before it. */
        if (is_at_component && slice_starts_with(name, "_$"))
            name = slice_skip(name, 1);

        char character = take_rust_escape(&name);
        is_at_component = !character && name.data[0] == ':';
        if (character) {
            buffer_append_byte(out, character);
        } else if (slice_cut_prefix(&name, "..")) {
            buffer_append_string(out, "::");
        } else {
            buffer_append_byte(out, name.data[0]);
            name = slice_skip(name, 1);
        }
    }
}
