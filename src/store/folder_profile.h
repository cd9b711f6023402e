/* Adds up the selected files of a folder into a profile, as if they had been read as one input. */
#pragma once

#include "store/folder.h"

/* Takes what `visit` says, except for its take(). Each of its `keys` that the layout has becomes a label, for
 * which the shape must need FIELD_OTHER_LABELS. `input` is the folder's number among the job's inputs. */
struct error *folder_profile_add(struct profile *profile, const struct selection *selection,
                                 struct visit visit, size_t input);
