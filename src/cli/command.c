#include "cli/command.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/spelling.h"
#include "cli/released.h"

const struct command *const commands[] = { &collapse_command, &runs_command,       &bursts_command,
                                           &report_command,   &flamegraph_command, &diff_command,
                                           &batch_command,    &trend_command,      NULL };

const struct old_name old_names[] = {
    { "stackcollapse-perf", ".pl", &collapse_command },
    { "stackcollapse-jstack", ".pl", &collapse_command },
    { "stackcollapse-lockstat", ".awk", &collapse_command },
    { "perf2runs", ".pl", &runs_command },
    { 0 },
};

static void print_usage(FILE *stream, const struct command *command)
{
    fprintf(stream, command == commands[0] ? "usage: foldstack [%s]" : "usage: foldstack %s", command->name);
    fprintf(stream, " [OPTION]... %s\n%s\n\n%s", command->operands, command->summary, command->examples);
    if (command != commands[0])
        return;
    fputs("\nOther commands, which foldstack help COMMAND explains:\n", stream);
    for (size_t i = 1; commands[i]; i++)
        fprintf(stream, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
}

static enum exit_status finish_printing(void)
{
    if (fflush(stdout) == 0)
        return STATUS_OK;
    return message_status(error_create(ERROR_FAILED, "cannot write to standard output: %m"), STATUS_OK);
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; commands[i]; i++) {
        if (!strcmp(name, commands[i]->name))
            return commands[i];
    }
    return NULL;
}

static const char *nearest_command(const char *word)
{
    const char *names[ARRAY_LEN(commands) + 1] = { "help" };

    for (size_t i = 0; commands[i]; i++)
        names[i + 1] = commands[i]->name;
    return spelling_nearest(slice_from_string(word), names);
}

/* The release read a first argument such as `help` as an input. That stays so where there is such an input:
 * a file, or the folder of a recording. The file that `foldstack help > help` has just made is none. */
static bool is_input_named_like_new_command(const char *word)
{
    CLEANUP(buffer_deinit) struct buffer recording = { 0 };
    struct stat file, output;

    if ((!find_command(word) && strcmp(word, "help") != 0) || released_options(word) || stat(word, &file))
        return false;
    buffer_printf(&recording, "%s/data", word);
    if (S_ISDIR(file.st_mode))
        return !stat(buffer_string(&recording), &file) && S_ISREG(file.st_mode);
    return file.st_size || fstat(STDOUT_FILENO, &output) || output.st_dev != file.st_dev ||
           output.st_ino != file.st_ino;
}

/* A command that is mistyped, or that follows an option, is taken for an input. */
static void hint_at_command(const char *operand)
{
    const char *nearest = nearest_command(operand);

    if (is_input_named_like_new_command(operand))
        message_note("'%s' is read as an input, since a file has that name; for the command, rename the file "
                     "or change the folder",
                     operand);
    else if (nearest && strlen(operand) > 2 && access(operand, F_OK))
        message_note("did you mean the command '%s'? It must be the first argument", nearest);
}

static enum exit_status print_help(const struct command *command)
{
    print_usage(stdout, command);
    options_print_help(command->groups);
    return finish_printing();
}

static enum exit_status run_help(int argc, char **argv)
{
    if (argc > 2)
        return message_status(error_create(ERROR_USAGE, "help takes one command at most"), STATUS_USAGE);
    if (argc == 1 || !strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
        return print_help(commands[0]);
    if (find_command(argv[1]))
        return print_help(find_command(argv[1]));

    const char *nearest = nearest_command(argv[1]);
    return message_status(
        nearest ? error_create(ERROR_USAGE, "unknown command '%s'; did you mean '%s'?", argv[1], nearest)
                : error_create(ERROR_USAGE, "unknown command '%s'; foldstack help lists them", argv[1]),
        STATUS_USAGE);
}

static enum exit_status execute_with_settings(const struct command *command, struct job_settings *settings)
{
    if (settings->shows_help)
        return print_help(command);
    if (settings->shows_version) {
        puts("foldstack " FOLDSTACK_VERSION);
        return finish_printing();
    }
    if (!settings->inputs.len && !command->takes_folders && isatty(STDIN_FILENO)) {
        print_usage(stderr, command);
        fputs("\nName an input or pipe one in. --help lists the options.\n", stderr);
        return STATUS_USAGE;
    }

    if (!settings->inputs.len && !command->takes_folders)
        vector_push(&settings->inputs, "-");

    struct error *error = job_settings_complete(settings);
    if (error)
        return message_status(error, STATUS_USAGE);
    messages_set_quiet(settings->is_quiet);
    if (command == commands[0] && !settings->has_old_name)
        hint_at_command(settings->inputs.items[0]);
    return command->execute(settings);
}

static enum exit_status run_command(const struct command *command, int argc, char **argv, bool has_old_name)
{
    struct job_settings *settings = memory_zeroed(1, command->settings_size);
    struct error *error = options_parse(command->groups, released_options(command->name), settings, argc,
                                        argv, has_old_name, &settings->inputs, &settings->shaping_options);
    settings->has_old_name = has_old_name;
    enum exit_status status =
        error ? message_status(error, STATUS_USAGE) : execute_with_settings(command, settings);

    if (command->release)
        command->release(settings);
    job_settings_deinit(settings);
    free(settings);
    return status;
}

enum exit_status command_main(int argc, char **argv)
{
    struct slice program = slice_base_name(slice_from_string(argc ? argv[0] : ""));

    if (!slice_cut_suffix(&program, ".pl"))
        slice_cut_suffix(&program, ".awk");
    for (size_t i = 0; old_names[i].name; i++) {
        if (slice_is(program, old_names[i].name))
            return run_command(old_names[i].command, argc, argv, true);
    }
    if (argc > 1 && !is_input_named_like_new_command(argv[1])) {
        if (!strcmp(argv[1], "help"))
            return run_help(argc - 1, argv + 1);
        if (find_command(argv[1]))
            return run_command(find_command(argv[1]), argc - 1, argv + 1, false);
    }
    return run_command(&collapse_command, argc, argv, false);
}
