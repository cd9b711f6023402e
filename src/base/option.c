#include "base/option.h"

#include "base/decimal.h"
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

struct error *option_parse_duration(void *field, const char *value)
{
    static const struct {
        const char *name;
        uint64_t per_second;
    } units[] = { { "ns", 1000000000 }, { "us", 1000000 }, { "ms", 1000 }, { "s", 1 }, { "", 1 } };
    struct slice number = slice_from_string(value);
    size_t unit = 0;
    uint64_t scaled;

    while (!slice_cut_suffix(&number, units[unit].name))
        unit++;
    if (!decimal_parse_seconds(slice_trim(number), &scaled))
        return error_create(ERROR_USAGE, "give a time such as 10ms, 250us or 0.5s");
    *(uint64_t *)field = scaled / units[unit].per_second;
    return NULL;
}

struct error *option_parse_interval(void *field, const char *value)
{
    struct error *error = option_parse_duration(field, value);

    return error || *(uint64_t *)field ? error : error_create(ERROR_USAGE, "give a time above 0");
}
