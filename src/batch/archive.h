/* Finds the files of a batch. What cannot be read, such as a broken link or a FIFO, gets its status here. */
#pragma once

#include "base/error.h"
#include "store/entry.h"

/* Walks the folders, or takes the files that `list_path` names, one to a line. `out` is never entered.
 * Fails only if a folder or the list itself cannot be read, since going on would treat its files as deleted.
 * `empty_folders` gets those in which the walk has found no file. */
struct error *archive_list(struct entry_list *list, const string_vector *folders, const char *list_path,
                           const char *out, string_vector *empty_folders);
