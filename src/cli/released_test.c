/* Parses every abbreviation that the release took, with today's tables. */
#include "cli/released.h"

#include "cli/command.h"
#include "support/testing.h"

static struct release_case {
    const char *name;
    size_t option_count;
} cases[] = {
    { "collapse", 75 },   { "runs", 50 }, { "report", 61 },
    { "flamegraph", 67 }, { "diff", 70 }, { "batch", 60 },
};

static const struct command *find_command(const char *name)
{
    const struct command *const *command = commands;

    while (strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

/* A flag with a value, or another option without one, gets an error that spells the option out. */
static bool is_taken_for(const struct command *command, const char *dashes, struct slice typed,
                         struct slice name)
{
    CLEANUP(buffer_deinit) struct buffer want = { 0 };
    bool is_named = false;

    buffer_printf(&want, "option '--%.*s' ", SLICE_ARGS(name));
    for (int has_value = 0; has_value < 2 && !is_named; has_value++) {
        CLEANUP(buffer_deinit) struct buffer argument = { 0 };
        struct job_settings *settings = memory_zeroed(1, command->settings_size);

        buffer_printf(&argument, "%s%.*s%s", dashes, SLICE_ARGS(typed), has_value ? "=x" : "");
        buffer_string(&argument);

        struct error *error = options_parse(command->groups, released_options(command->name), settings, 2,
                                            (char *[]){ argument.data, argument.data, NULL }, !dashes[1],
                                            &settings->inputs, &settings->shaping_options);
        is_named = error && slice_starts_with(slice_from_string(error->message), buffer_string(&want));
        error_destroy(error);
        if (command->release)
            command->release(settings);
        job_settings_deinit(settings);
        free(settings);
    }
    return is_named;
}

static void check_abbreviation(const struct command *command, struct slice typed, struct slice name)
{
    if (!is_taken_for(command, "--", typed, name))
        fail_msg("%s --%.*s no longer means --%.*s", command->name, SLICE_ARGS(typed), SLICE_ARGS(name));
    for (const struct old_name *old = old_names; old->name; old++) {
        if (old->command == command && !is_taken_for(command, "-", typed, name) &&
            !slice_is(typed, "q")) /* which is the letter of --quiet too */
            fail_msg("%s -%.*s no longer means --%.*s", old->name, SLICE_ARGS(typed), SLICE_ARGS(name));
    }
}

static size_t count_starting_with(const char *options, struct slice start)
{
    size_t count = 0;

    for (struct slice rest = slice_from_string(options); rest.len;)
        count += !strncmp(slice_take_until(&rest, ' ').data, start.data, start.len);
    return count;
}

static void check_command(void **state)
{
    const struct release_case *row = *state;
    const struct command *command = find_command(row->name);
    const char *options = released_options(row->name);
    size_t count = 0;

    for (struct slice rest = slice_from_string(options); rest.len;) {
        struct slice meaning = slice_take_until(&rest, ' '), name = slice_take_until(&meaning, '=');

        check_abbreviation(command, name, meaning.len ? meaning : name);
        count += !meaning.len;
        for (size_t len = 1; len < name.len; len++) {
            if (count_starting_with(options, slice_head(name, len)) == 1)
                check_abbreviation(command, slice_head(name, len), name);
        }
    }
    assert_int_equal(count, row->option_count);

    /* A new option that is named like an old abbreviation could not be given. */
    for (const struct option_group *group = command->groups; group->options; group++) {
        for (const struct cli_option *option = group->options; option->name; option++)
            check_abbreviation(command, slice_from_string(option->name), slice_from_string(option->name));
    }
}

int main(void)
{
    return run_table(cases, check_command);
}
