/* Finds the file that a recording has mapped: the right one, or none. */
#pragma once

#include "symbols/debug_search.h"
#include "symbols/provenance.h"

/* NULL if there is none. The result is a debug file if only that is to be had. `build_id` may be empty. */
struct elf_file *recorded_binary_find(const struct debug_paths *paths, const char *path,
                                      struct slice build_id, const struct provenance *provenance,
                                      struct file_fault *fault);
