/* How a recording is told from other files, and which files make up one of perf record --threads. */
#pragma once

#include "formats/format.h"

bool recording_recognise(struct source *bytes);

extern const struct folder_layout recording_folder;
