/* A subcommand, and the steps that all of them take. */
#pragma once

#include "cli/job_settings.h"
#include "cli/messages.h"

#define FOLDSTACK_VERSION "0.2.0"

struct command {
    const char *name;
    const char *operands, *summary, *examples;
    const struct option_group *groups;
    bool takes_folders; /* so no operand does not mean standard input */
    /* The command's settings: a struct that starts with a struct job_settings, and is zero by default. */
    size_t settings_size;
    enum exit_status (*execute)(void *settings);
    void (*release)(void *settings); /* what the command's own options hold; may be NULL */
};

extern const struct command collapse_command, runs_command, bursts_command, report_command,
    flamegraph_command, diff_command, batch_command, trend_command;

/* The first is the default. Ends in NULL. */
extern const struct command *const commands[];

/* A script that foldstack stands in for, when it is called by that name. */
struct old_name {
    const char *name, *suffix;
    const struct command *command;
};

/* Ends in zeros. */
extern const struct old_name old_names[];

/* Picks the command that the arguments name, parses them and executes it. */
enum exit_status command_main(int argc, char **argv);
