/* The journal of format 1: a line per file, with a checksum, since a job could die in the middle of one. */
#pragma once

#include "base/error.h"
#include "store/entry.h"

/* No journal is written any more, but its digest is made of these lines. */
void journal_append(struct buffer *out, const struct entry *entry);

/* Passes over damaged lines. A journal that is not there is empty. The entries borrow `folder`. */
struct error *journal_read(struct entry_list *list, const char *folder, const char *name);
