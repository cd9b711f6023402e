/* Where binaries and their detached debug information may lie. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"
#include "symbols/elf_file.h"
#include "symbols/file_fault.h"

/* Zero searches this machine's usual places. */
struct debug_paths {
    const char *symfs;       /* the recording machine's root */
    const char *buildid_dir; /* perf's cache; by default ~/.debug */
    const char *vmlinux, *kallsyms;
    string_vector debug_dirs;
};

typedef VECTOR(struct elf_file *) elf_file_vector;

/* Adds to a buffer of paths to try, each followed by a NUL. */
#define path_list_add(list, ...) (buffer_printf((list), __VA_ARGS__), buffer_append_byte((list), '\0'))

/* Opens each distinct build that could be the module at `path`, the most likely first. */
void debug_search_builds(const struct debug_paths *paths, const char *path, elf_file_vector *builds);

/* Sets `path` to that of a file in perf's cache, such as "elf", and returns its text. */
const char *debug_search_cached(const struct debug_paths *paths, struct slice build_id, const char *name,
                                struct buffer *path);

/* Below, `path` is the module's, as it was recorded. A search that finds only a damaged file sets `fault`. */

/* The file with the line tables of a stripped binary or, unless `needs_lines`, one with its symbol table; or
 * NULL. It has the binary's build id or, without one, the checksum of its .gnu_debuglink. */
struct elf_file *debug_search_detached(const struct debug_paths *paths, const char *path,
                                       const struct elf_file *binary, bool needs_lines,
                                       struct file_fault *fault);

/* For a binary that is gone: its debug file, or debuginfod's copy of it; or NULL. */
struct elf_file *debug_search_by_build_id(const struct debug_paths *paths, const char *path,
                                          struct slice build_id, struct file_fault *fault);

/* The file into which dwz has moved DWARF that `file` shares with others; or NULL. `link` and `build_id` are
 * from its .gnu_debugaltlink. */
struct elf_file *debug_search_shared(const struct debug_paths *paths, const struct elf_file *file,
                                     const char *link, struct slice build_id);

/* Opens each .dwp file that may go with a binary and its debug `file`. Only their units tell which is the
 * right one. `damaged` gets the first that cannot be read. */
void debug_search_packages(const struct debug_paths *paths, const char *path, const struct elf_file *binary,
                           const struct elf_file *file, elf_file_vector *packages,
                           struct file_fault *damaged);
