/* Names an address by the symbols of its binary, as perf script would print it and the text reader fold it.
 */
#pragma once

#include "formats/perf/perf_names.h"
#include "symbols/image.h"

/* Adds the frames to `namer->ids`, caller first. `image` may be NULL, and `place` is as image.h has it.
 * Returns the id of the image's path if that file is missing, and otherwise NAME_NONE. */
uint32_t perf_name_address(struct perf_namer *namer, struct image *image, uint64_t place,
                           bool is_return_address, bool is_java);

/* Counts a frame that has no name for want of that file. */
void perf_note_missing_file(struct collector *collector, uint32_t path);
