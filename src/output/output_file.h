/* Where a result goes. A regular file is written under a temporary name and renamed, so it appears whole
 * or not at all, and an older one survives any failure. */
#pragma once

#include "base/error.h"
#include "base/threshold.h"
#include "output/compressor.h"

struct output_file {
    struct buffer text; /* writers append here, and call output_file_drain() now and then */

    const char *name;
    int fd;
    bool is_terminal; /* so control bytes, which names from the input may hold, are written as \xHH */
    /* Set by a command whose tables show only a screenful on a terminal: how to see the rest. */
    const char *way_to_rest;
    bool is_picture;                   /* set by the writer, so that one on a terminal gets a note */
    bool is_redrawn;                   /* so a line that wraps would push the top off the screen */
    char *final_path, *temporary_path; /* NULL when writing in place */
    struct compressor *compressor;
    struct error *error; /* the first failure; nothing is written after it */
};

/* NULL or "-" is standard output. A final .zst or .gz asks for compression. `path` must outlive the file.
 * Call output_file_deinit() even after an error. */
struct error *output_file_open(struct output_file *file, const char *path);
static inline bool output_is_standard(const char *path)
{
    return !path || !strcmp(path, "-");
}

/* For a file that nobody reads before it is committed, and which is therefore written in place. */
struct error *output_file_open_scratch(struct output_file *file, const char *path);
/* Discards a file that was not committed. Zero may be passed. */
void output_file_deinit(struct output_file *file);

void output_file_flush(struct output_file *file);
/* Writes `text` and then `more`, without copying that. */
void output_file_write(struct output_file *file, struct slice more);

/* The size of a terminal just now. Zero for any other file, and for a terminal that does not say. */
struct window_size {
    size_t lines, columns;
};
struct window_size output_file_window(const struct output_file *file);

/* Does nothing unless the file is a terminal. */
void output_file_clear_screen(struct output_file *file);

/* Writes `text` out if there is enough of it. False once writing has failed. */
static inline bool output_file_drain(struct output_file *file)
{
    if (file->text.len >= THRESHOLD(256 * KIB, 100))
        output_file_flush(file);
    return !file->error;
}

/* Writes the rest and puts the file in its place. */
struct error *output_file_commit(struct output_file *file);

/* Creates the folders before each slash of the path. False, with errno, if that fails. */
bool output_make_folders(const char *path);

/* The path less the suffix that asks for compression. */
struct slice output_path_stem(const char *path, enum compression *compression);
