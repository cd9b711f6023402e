/* Fuzzes a format's reader, of any of the three kinds, with no command line, analysis or writer. */
#pragma once

#include "fuzz/target.h"

/* Reads the input twice, and aborts unless both readings give the same stacks, timeline and outcome. The
 * first is from a file, as one chunk. The second is in small chunks and at times from a pipe, which is what
 * makes the difference for a reader that takes its input whole.
 *
 * `format` is as in --input-format. The settings come from a hash of the input, so that any recording serves
 * as a seed. Returns 0, as a target must. */
int parser_check(const char *format, const uint8_t *data, size_t size);
