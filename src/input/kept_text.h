/* An input's text, kept so that parts of it can be read again once the input is closed. */
#pragma once

#include "input/input.h"

/* A zeroed struct is valid and keeps no text. */
struct kept_text {
    int fd;
    uint64_t start;
};

/* Call this before the text is read. A seekable file is kept open; any other input is copied to an unlinked
 * file in TMPDIR while it is read. */
struct error *kept_text_init(struct kept_text *kept, struct input *input);
void kept_text_deinit(struct kept_text *kept);

/* Appends `len` bytes from `offset`, which must be whole lines. Adds a line end if the input's last line has
 * none. */
struct error *kept_text_append(const struct kept_text *kept, uint64_t offset, size_t len, struct buffer *out);
