/* Runs whole commands in the fuzzer's process, so that what a parser lets through reaches the analyses and
 * the writers too. Settings come from a hash of the input, so that any recording serves as a seed. */
#pragma once

#include "base/buffer.h"
#include "cli/messages.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct outcome {
    enum exit_status status;
    struct buffer output, messages;
};

/* `line` is the arguments, parted by spaces. Runs on one thread. */
struct outcome run_command(const char *line);
void outcome_deinit(struct outcome *outcome);

/* Gives the input to one of the command `lines`, a list that ends in NULL, whole and in small chunks. Aborts
 * unless both have the same outcome. */
void fuzz_reader(struct slice input, const char *format, const char *const *lines);
