/* An input's text, kept so that parts of it can be read again once the input is closed. */
#pragma once

#include "input/input.h"

/* Zero holds nothing. */
struct kept_text {
    int fd;
    uint64_t start;
};

/* Must come before the text is read. A stream is copied to an unlinked file in TMPDIR as it goes by. */
struct error *kept_text_init(struct kept_text *kept, struct input *input);
void kept_text_deinit(struct kept_text *kept);

/* Appends whole lines, and the line end that the input's last one may lack. */
struct error *kept_text_append(const struct kept_text *kept, uint64_t offset, size_t len, struct buffer *out);
