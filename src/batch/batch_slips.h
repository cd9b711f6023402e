/* Refuses a job that would replace a folder's results by nothing. The usual cause is a slip: a mistyped
 * --layout or --event-filter, or an archive that is not mounted. */
#pragma once

#include "batch/batch_job.h"

/* Checks the listing of the whole archive, before any file is read. Sets `holds_back_state` if the job may
 * still be refused by batch_check_matches(). */
struct error *batch_check_listing(struct batch *batch, const string_vector *empty_folders);

/* Checks what the files turned out to hold, once all are read. */
struct error *batch_check_matches(const struct batch *batch);

/* Whether the file counts and has the event of any --event-filter. One such file shows that the job is no
 * slip. */
bool batch_is_match(const struct batch *batch, const struct entry *entry);
bool batch_has_match(const struct batch *batch);

/* Whether --event-filter has found only other events. That is no error in a shard. */
bool batch_lacks_event(const struct batch *batch);
