/* From a path to an input whose format is known. */
#pragma once

#include "formats/format.h"

struct opening {
    /* The one that the user has named, or else the one that was found; NULL if the input is empty. */
    const struct format *format;
    bool must_be_regular; /* so that nothing waits for a FIFO or a device */
    bool is_live;         /* so that slow text is not waited for */
    struct error *doubt;  /* the refusal, which the caller owns, if an unproven format gives no sample */
    const char *caveat;   /* see struct format */
};

/* Blocks until the input's head is there. Call input_close() even after an error. */
struct error *opening_open(struct opening *opening, struct input *input, const char *path);

/* If the path is a folder that is one recording, how that is laid out; else NULL. */
const struct folder_layout *opening_find_folder(const char *path);

/* Likewise, if the path is the main file of such a folder. `path` is then cut down to the folder. */
const struct folder_layout *opening_find_folder_of(char *path);
