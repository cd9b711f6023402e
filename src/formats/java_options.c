#include "formats/java_options.h"

#include <ctype.h>

#include "formats/java_state.h"

static struct error *parse_states(void *field, const char *value)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    struct slice list = slice_from_string(value);
    struct error *error = NULL;

    do {
        struct slice item = slice_trim(slice_take_until(&list, ','));
        unsigned state = 0;

        name.len = 0;
        for (size_t i = 0; i < item.len; i++)
            buffer_append_byte(&name, (char)toupper((unsigned char)item.data[i]));
        if (slice_is(buffer_slice(&name), "ALL"))
            *(unsigned *)field = JAVA_ALL_STATES;
        else
            error = option_parse_choice(java_state_names, buffer_string(&name), &state);
        *(unsigned *)field |= 1U << state;
    } while (list.len && !error);
    return error;
}

#define FIELD(member) offsetof(struct java_options, member)

/* clang-format off */
const struct cli_option java_option_table[] = {
    { .name = "states", .kind = OPTION_CUSTOM, .field = FIELD(states), .value_name = "LIST",
      .choices = java_state_names, .parse = parse_states,
      .help = "count these states, or all, and show them" },
    { .name = "no-include-tname", .field = FIELD(no_thread_name), .help = "leave out the thread's name" },
    { .name = "include-tid", .field = FIELD(keep_thread_numbers), .help = "keep the final -DIGITS of that name" },
    { .name = "shorten-pkgs", .field = FIELD(shorten_packages), .help = "cut each package to one letter" },
    { .name = "include-tname", .kind = OPTION_UNFLAG, .field = FIELD(no_thread_name) },
    { .name = "no-include-tid", .kind = OPTION_UNFLAG, .field = FIELD(keep_thread_numbers) },
    { .name = "no-shorten-pkgs", .kind = OPTION_UNFLAG, .field = FIELD(shorten_packages) },
    { .name = "noinclude-tname", .field = FIELD(no_thread_name) },
    { .name = "noinclude-tid", .kind = OPTION_UNFLAG, .field = FIELD(keep_thread_numbers) },
    { .name = "noshorten-pkgs", .kind = OPTION_UNFLAG, .field = FIELD(shorten_packages) },
    { 0 },
};
/* clang-format on */
