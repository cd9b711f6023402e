/* Runs a command in the fuzzer's process. */
#pragma once

#include "base/buffer.h"
#include "cli/messages.h"

struct command_run {
    enum exit_status status;
    struct buffer output, messages;
};

/* `line` is the arguments, parted by spaces. Runs on one thread. */
struct command_run run_command(const char *line);
void command_run_deinit(struct command_run *run);
