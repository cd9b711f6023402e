/* Where binaries and their detached debug information may lie. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "symbols/elf_file.h"

/* Zero searches this machine's usual places. */
struct debug_paths {
    const char *symfs;       /* the recording machine's root */
    const char *buildid_dir; /* perf's cache; by default ~/.debug */
    const char *vmlinux, *kallsyms;
    string_vector debug_dirs;
};

typedef VECTOR(struct elf_file *) elf_file_vector;

/* Opens each distinct build that could be the module at `path`, the most likely first. */
void debug_search_builds(const struct debug_paths *paths, const char *path, elf_file_vector *builds);

/* Sets `path` to that of a file in perf's cache, such as "elf", and returns its text. */
const char *debug_search_cached(const struct debug_paths *paths, struct slice build_id, const char *name,
                                struct buffer *path);

/* The file with the line tables of a binary that has none; or NULL. It has the binary's build id or, without
 * one, the checksum of its .gnu_debuglink. `path` is the module's, as it was recorded. */
struct elf_file *debug_search_detached(const struct debug_paths *paths, const char *path,
                                       const struct elf_file *binary);
