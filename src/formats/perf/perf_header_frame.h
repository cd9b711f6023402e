/* Finds the frame of a one-line sample, among the fields that may stand around it. */
#pragma once

#include "base/slice.h"

/* The frame in `rest`, the part of a header after its event, from the address to the module; or nothing.
 * If `rest` may be a tracepoint's text, only an address as wide as perf prints it starts a frame. */
struct slice perf_find_one_line_frame(struct slice rest, bool may_be_payload);

/* The length of `text` before the registers, instructions and such that follow a sample's last frame. */
size_t perf_len_before_trailer(struct slice text);
