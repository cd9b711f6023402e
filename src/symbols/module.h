/* The debug information of one binary that perf's text names.
 *
 * Text has no build id, so the only evidence of which build ran is where its symbols lie. A build that
 * contradicts the text even once is not used at all: its other lines could be wrong too. Takes no locks. */
#pragma once

#include "symbols/debug_search.h"
#include "symbols/line_index.h"
#include "symbols/symbol_index.h"

/* A frame as perf printed it. */
struct printed_address {
    uint64_t address;    /* an offset in the file, or a run-time address */
    struct slice symbol; /* empty if perf knew none */
    bool has_offset;
    uint64_t offset;
};

enum module_state {
    MODULE_MISSING,
    MODULE_REBUILT,
    MODULE_AMBIGUOUS, /* several builds fit */
    MODULE_STRIPPED,
    MODULE_READY,
};

struct module {
    enum module_state state;
    struct elf_file *binary, *detached;
    struct symbol_index symbols;
    struct line_index *lines;
    struct file_fault fault;
};

/* Picks the build that agrees with all the frames that the capture has in the module. `binary` is NULL, or
 * the only file to try. */
void module_init(struct module *module, const struct debug_paths *paths, const char *path, const char *binary,
                 const struct printed_address *frames, size_t count);
void module_deinit(struct module *module);

/* The frame's address as the debug information has it. False unless that is certain. */
bool module_locate(const struct module *module, const struct printed_address *frame, uint64_t *address);
