/* Reads a state of format 1: a journal (journal.h), and for each file a spill of its stacks, with only names
 * and weights. */
#pragma once

#include "store/manifest.h"
#include "store/pack_builder.h"

#define FORMAT_1_JOURNAL ".state/journal.tsv"
#define FORMAT_1_SPARES ".state/spares.tsv"

/* Adds the entries to the empty list: spares, then those of the last job that has finished, then what later
 * ones have read. */
struct error *format_1_read_entries(struct entry_list *list, const struct job_facts *facts,
                                    const char *folder);

/* Whether the entries that are not spare or pending are those that the job ended with. */
bool format_1_has_digest(const struct entry_list *list, const struct job_facts *facts, const char *digest);

/* Passes on the entry's stacks, in parts that take about `memory`. The result is checked before the first.
 * With no memory, there is one part, which has only the events. */
struct error *format_1_read_result(const struct entry *entry, size_t memory,
                                   struct error *(*take)(void *context, const struct file_stacks *stacks),
                                   void *context);
