/* Chooses the writer of a command's result, by --format or by the name of the output file. */
#pragma once

#include "base/option.h"
#include "output/writers.h"

#define FORMATS_PER_RESULT 16

/* What --format offers for one kind of result. It is filled in from the list of writers before main(). */
struct output_formats {
    const char *names[FORMATS_PER_RESULT + 2]; /* "" for no choice, then the writers' names, then NULL */
    char help[FORMATS_PER_RESULT * 16];
};

extern struct output_formats output_formats[RESULT_KIND_COUNT];

/* The row of an option table for --format, which sets the unsigned at `offset`. */
#define FORMAT_OPTION(result_kind, offset) \
    { \
        .name = "format", .kind = OPTION_CHOICE, .field = (offset), .value_name = "FORMAT", \
        .choices = output_formats[result_kind].names, .help = output_formats[result_kind].help \
    }

/* Sets `writer` to the one that --format chose, unless `format` is 0; else to the one with the suffix of
 * `path`; else to the one called `fallback`, or to the first if that is NULL. It is set even on an error. */
struct error *output_choose_writer(enum result_kind kind, unsigned format, const char *path,
                                   const char *fallback, const struct writer **writer);
