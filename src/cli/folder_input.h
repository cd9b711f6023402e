/* A batch's folder as the input of a command: what the command's options mean for stored stacks, and what the
 * user is told. store/folder.h has the rest. */
#pragma once

#include "cli/job_settings.h"
#include "profile/outcome.h"
#include "store/folder.h"

/* Opens the folder, and fails if the options or the needs ask for something that the batch has not kept. Call
 * folder_close() even after an error. */
struct error *folder_input_open(struct folder *folder, const char *path, const struct job_settings *settings);

/* Selects the files, and the events that the options ask for. Call selection_deinit() even after an error. */
struct error *folder_input_select(struct selection *selection, struct folder *folder,
                                  const condition_vector *conditions, const struct job_settings *settings);

/* A visit for the options, which lacks only its take(). It borrows `shape`, which renames and filters too. */
struct visit folder_input_visit(struct shape *shape, const struct folder *folder, struct name_table *names,
                                const struct job_settings *settings);

/* After the visit: names the files that are lost, and what else the result lacks. Returns the worst of that.
 * SEVERITY_LOSS calls for status 3. */
enum severity folder_input_tell(const struct selection *selection, const struct job_settings *settings);

/* The same for a result of the files' shares, which has no profile to tell of: also names the events that
 * were left out, and units that differ. `unit` gets that of the weights, and borrows its name from a
 * selection. */
enum severity folder_input_tell_of_shares(const struct selection *const *selections, size_t count,
                                          const struct job_settings *settings, struct weight_unit *unit);

/* All these steps, for a job: adds the stacks of an input to the profile, not yet renamed or filtered. */
struct error *folder_input_read(struct profile *profile, const struct job_settings *settings, size_t input,
                                enum severity *severity);

/* Whether an input is a folder whose layout has the key. */
bool folder_input_has_key(const struct job_settings *settings, const char *name);
