/* Reads a regular file by lines, and reports shortages as shortage.h describes. Zero is closed. */
#pragma once

#include "input/input.h"

struct text_file {
    struct input input;
    const char *path;
    struct buffer line; /* ends in a NUL */
};

/* `path` must outlive the reading. Call text_file_close() whatever the result. */
bool text_file_open(struct text_file *file, const char *path);
void text_file_close(struct text_file *file);

/* Reads the next line. False at the end, or after an error. */
bool text_file_next(struct text_file *file);

static inline bool text_file_has_failed(const struct text_file *file)
{
    return file->input.text->error;
}
