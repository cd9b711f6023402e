/* Why a file that should have given names or lines did not, to be told to the user. Zero is no fault. */
#pragma once

#include "profile/name_table.h"
#include "profile/outcome.h"

enum file_fault_kind {
    FAULT_NONE,
    FAULT_OTHER_FILE,
    FAULT_DAMAGED_DEBUG_FILE,
    FAULT_DAMAGED_MINI_DEBUG,
    FAULT_NO_SPLIT_DWARF,
    FAULT_NO_SHARED_DWARF,
    FAULT_DAMAGED_DUMP,
    FAULT_NO_DUMP,
    FAULT_DUMP_CLOCK,
};

struct file_fault {
    enum file_fault_kind kind;
    char *path;
};

void file_fault_deinit(struct file_fault *fault);

/* Copies the path. Does nothing if there is a fault already. */
void file_fault_set(struct file_fault *fault, enum file_fault_kind kind, const char *path);

/* Adds its warning, if there is a fault. */
void file_fault_note(const struct file_fault *fault, struct name_table *names, struct outcome *outcome);
