#include "symbols/file_fault.h"

#define WARNING(before, after) \
    { \
        before " '", "'" after, SEVERITY_WARNING, true \
    }

static const struct note_kind warnings[] = {
    [FAULT_OTHER_FILE] =
        WARNING("another file was recorded than this machine's",
                ", as happens in a container; give --symfs with a copy of the root that the process saw"),
    [FAULT_DAMAGED_DEBUG_FILE] =
        WARNING("the debug information in", " is damaged or unreadable, so names or lines may be missing"),
    [FAULT_DAMAGED_MINI_DEBUG] =
        WARNING("the section .gnu_debugdata of", " is damaged, so names may be missing"),
    [FAULT_NO_SPLIT_DWARF] =
        WARNING("inlined calls are missing for",
                ", which has split DWARF; bring its .dwp file beside it or with --debug-dir"),
    [FAULT_NO_SHARED_DWARF] = WARNING("inlined calls are missing without dwz's shared file",
                                      "; bring it with --debug-dir or --symfs"),
    [FAULT_DAMAGED_DUMP] = WARNING("the jitdump", " is damaged or cut short, so later code has no names"),
    [FAULT_NO_DUMP] =
        WARNING("the jitdump", " is missing or of another run; bring it with --symfs or --debug-dir"),
    [FAULT_DUMP_CLOCK] =
        WARNING("the jitdump", " has another clock than the samples; record with perf record -k mono"),
};

void file_fault_deinit(struct file_fault *fault)
{
    free(fault->path);
    *fault = (struct file_fault){ 0 };
}

void file_fault_set(struct file_fault *fault, enum file_fault_kind kind, const char *path)
{
    if (!fault->kind)
        *fault = (struct file_fault){ kind, memory_copy_string(slice_from_string(path)) };
}

void file_fault_note(const struct file_fault *fault, struct name_table *names, struct outcome *outcome)
{
    if (fault->kind)
        outcome_note(outcome, &warnings[fault->kind],
                     name_table_get(names, name_table_intern(names, slice_from_string(fault->path))).data, 1);
}
