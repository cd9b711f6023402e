/* The text of a state's journal: a line per file, with a checksum, since a job may die in the middle of one.
 */
#pragma once

#include "base/error.h"
#include "batch/entry.h"

void journal_append(struct buffer *out, const struct entry *entry);

/* Passes over damaged lines, whose files are then read again. A journal that is not there is empty. */
struct error *journal_read(struct entry_list *list, const char *path);
