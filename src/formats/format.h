/* All that the engine knows of an input format.
 *
 * The contract that makes the result independent of chunking: wherever find_boundary() cuts, and wherever
 * parse() stops in an open chunk, a parser that had read on would be in the state of a fresh one. */
#pragma once

#include "formats/collector.h"
#include "input/input.h"

/* Raise this whenever the same input and options give other stacks, or another line in a batch's ledger. A
 * batch then reads its files again. */
#define READERS_VERSION 1

enum chunk_end {
    CHUNK_CLOSED,       /* at a boundary, or at the end of an input whose last line is terminated */
    CHUNK_OPEN,         /* anywhere, so its last record may go on */
    CHUNK_UNTERMINATED, /* at the end of an input; the final line end is not the input's own */
};

struct chunk {
    struct slice text; /* whole lines */
    enum chunk_end end;
    uint64_t offset;     /* in the decoded input */
    const void *context; /* as it was at the chunk's start */
};

enum likelihood {
    FORMAT_RULED_OUT,
    FORMAT_UNPROVEN, /* it could still turn up further on, and the input is no profile if it does not */
    FORMAT_LIKELY,
    FORMAT_CERTAIN,
};

struct format {
    const char *name;  /* as in --input-format */
    const char *title; /* as in a sentence */

    const char *event_label;        /* names a batch's result for samples with no event; default: "samples" */
    const char *empty_hint;         /* what to try if an input holds no samples */
    const char *const *field_hints; /* by enum sample_field: how to get one that is asked for and missing */

    /* Whether an input with this head, which may end within a line, is in the format. */
    enum likelihood (*recognise)(struct slice head);
    /* Optional. Why an input that it has recognised may still be no profile, as a static string; or NULL. A
     * batch tells this, since nobody has picked its files. */
    const char *(*find_caveat)(struct slice head);

    /* The serial step. The context is plain data that starts as zeros, and survey(), if there is one, fills
     * it from the head. */
    size_t context_size;
    struct error *(*survey)(void *context, struct slice head, const struct read_options *options);
    /* Both optional. For as long as a context is not settled, each chunk passes through follow(). */
    bool (*is_settled)(const void *context);
    void (*follow)(void *context, struct slice lines);
    /* The first offset at which `lines`, whole lines from anywhere in the input, may be cut; else 0. */
    size_t (*find_boundary)(const void *context, struct slice lines);

    /* A format that is no text has these three in place of the above, and makes its chunks itself. close()
     * follows open() even after an error. next_chunk() returns false with the last, and every chunk is
     * parsed. */
    struct error *(*open)(struct input *input, const char *path, const struct read_options *options,
                          void **context);
    bool (*next_chunk)(void *context, size_t size, struct buffer *chunk, struct findings *findings);
    void (*close)(void *context);

    /* The parallel step. A parser belongs to one worker. */
    void *(*parser_create)(struct collector *collector);
    void (*parser_destroy)(void *parser);
    /* Returns how much it has read, which only in an open or a refused chunk is less than all, and adds
     * that part's lines to the findings. */
    size_t (*parse)(void *parser, const struct chunk *chunk);
};

/* In the order in which they are tried, ending in NULL. */
extern const struct format *const formats[];

/* The first of the most likely ones; NULL if all are ruled out. */
const struct format *format_recognise(struct slice head, enum likelihood *likelihood);
