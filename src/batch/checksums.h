/* Tells whether the files that a job has written are still as it left them: its outputs, the ledger and the
 * catalogue. */
#pragma once

#include "store/state_update.h"

/* Records the size and a hash of each, once all are in their places. */
struct error *checksums_write(struct state *state, const string_vector *outputs);

/* Compares each file's size, and reads only those whose inode has changed since the record was written. */
bool checksums_hold(const struct state *state, const string_vector *outputs);
