#include "base/option.h"

#include "base/spelling.h"

struct error *option_parse_choice(const char *const *choices, const char *value, unsigned *index)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    const char *nearest = spelling_nearest(slice_from_string(value), choices);

    for (unsigned i = 0; choices[i]; i++) {
        if (!*choices[i])
            continue;
        if (!strcmp(value, choices[i])) {
            *index = i;
            return NULL;
        }
        buffer_printf(&list, "%s%s", list.len ? ", " : "", choices[i]);
    }
    if (nearest)
        return error_create(ERROR_USAGE, "did you mean '%s'? (choices: %s)", nearest, buffer_string(&list));
    return error_create(ERROR_USAGE, "the choices are %s", buffer_string(&list));
}
