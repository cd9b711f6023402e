/* All that the rest of the program knows of an input format. A format has one of three kinds of reader: for
 * text that can be cut at boundaries, for binary data that makes its own chunks, or for input that is read
 * whole. */
#pragma once

#include "formats/collector.h"
#include "input/input.h"

/* Raise this whenever the same input and options give other stacks, or another line in a batch's ledger. A
 * batch then reads its files again. */
#define READERS_VERSION 5

enum chunk_end {
    CHUNK_CLOSED,       /* at a boundary, or at the end of an input whose last line is terminated */
    CHUNK_OPEN,         /* anywhere, so its last record may go on */
    CHUNK_UNTERMINATED, /* at the end of an input; the final line end is not the input's own */
};

struct chunk {
    struct slice text; /* whole lines, or what a chunk_reader has made */
    enum chunk_end end;
    uint64_t offset;     /* in the decoded input */
    const void *context; /* as it was at the chunk's start */
};

enum likelihood {
    FORMAT_RULED_OUT,
    FORMAT_UNPROVEN, /* the head has no record, but one may follow; if none does, the input is no profile */
    FORMAT_LIKELY,
    FORMAT_CERTAIN,
};

/* Text that the engine cuts into chunks, which all workers parse at once.
 *
 * The result must not depend on the cuts. So wherever find_boundary() cuts, and wherever parse() stops in an
 * open chunk, a parser that had read on would be in the state of a fresh one. */
struct text_reader {
    /* What a parser must know of the whole input is its context. That is plain data which starts as zeros,
     * and survey(), if there is one, fills it from the head. */
    size_t context_size;
    struct error *(*survey)(void *context, struct slice head, const struct read_options *options);
    /* Both optional. For as long as a context is not settled, each chunk passes through follow(), in order.
     */
    bool (*is_settled)(const void *context);
    void (*follow)(void *context, struct slice lines);
    /* The first offset at which `lines`, whole lines from anywhere in the input, may be cut; else 0. */
    size_t (*find_boundary)(const void *context, struct slice lines);
    /* Returns how much it has read, which only in an open or a refused chunk is less than all, and adds
     * that part's lines to the outcome. */
    size_t (*parse)(void *parser, const struct chunk *chunk);
};

/* Input that the format itself puts into chunks, one at a time, for all workers to parse at once. A batch may
 * replace the name table and all parsers between two chunks, so the context must not rely on ids. */
struct chunk_reader {
    /* close() follows open() even after an error. */
    struct error *(*open)(struct input *input, const char *path, const struct read_options *options,
                          void **context);
    /* Appends about `size` bytes. Returns false with the last chunk. */
    bool (*next_chunk)(void *context, size_t size, struct buffer *chunk, struct outcome *outcome);
    void (*close)(void *context);
    /* Gets every chunk, also that of a refused input. Counts each record as a line of the outcome. */
    void (*parse)(void *parser, const struct chunk *chunk);
    /* Optional. How much of the input the chunks so far stand for, if that is not their own size. */
    uint64_t (*position)(const void *context);
};

/* Input that one worker reads from its start to its end, with collector_add(). */
struct whole_reader {
    /* An error that has ended `input->text` early is told by the engine, unless this takes it. */
    void (*read)(void *parser, struct input *input);
};

/* For a format whose recordings may be folders. */
struct folder_layout {
    const char *main_file;               /* the one to open, which may also be named in place of the folder */
    bool (*recognise)(const char *path); /* whether the path is such a folder */
    bool (*is_part)(struct slice name);  /* whether a file in it belongs to the recording */
};

struct format {
    const char *name;  /* as in --input-format */
    const char *title; /* as in a sentence */

    const char *event_label;        /* names a batch's result for samples with no event; default: "samples" */
    const char *empty_hint;         /* what to try if an input holds no samples */
    const char *unread_message;     /* if set, the error for an input in which no stack could be read */
    const char *const *field_hints; /* by enum sample_field: how to get one that is asked for and missing */
    const struct folder_layout *folder; /* may be NULL */
    bool is_own_result; /* what folding writes, so a file of it may be merged with others in place */
    struct timeline_traits timeline;

    /* A binary format has this, and may peek at as much as it needs of the decompressed bytes. It is asked
     * before anything is taken for text. */
    bool (*recognise_bytes)(struct source *bytes);
    /* A text format has this in its place. The head is UTF-8 with LF or CR LF, and may end within a line. */
    enum likelihood (*recognise)(struct slice head);
    /* Optional. Whether recognise() would be certain, if that is much quicker to tell than the rest. */
    bool (*is_proven)(struct slice head);
    /* Optional, for a format that may lie far into a log: whether it is in this piece of one. */
    bool (*shows_in_log)(struct slice text);
    /* Optional. Why an input that it has recognised may still be no profile, as a static string; or NULL. A
     * batch tells this, since nobody has picked its files. */
    const char *(*find_caveat)(struct slice head);
    /* Optional. For a form of its text that needs another kind of reader, the descriptor to use; or NULL. */
    const struct format *(*find_variant)(struct slice head);

    /* A parser belongs to one worker. Without these two, the parser is the worker's collector. */
    void *(*parser_create)(struct collector *collector);
    void (*parser_destroy)(void *parser);

    /* One of these is set. */
    const struct text_reader *text;
    const struct chunk_reader *chunks;
    const struct whole_reader *whole;
};

/* In the order in which they are tried, ending in NULL. */
extern const struct format *const formats[];

/* The text format that is most likely, and of equals the first; NULL if all are ruled out. */
const struct format *format_recognise(struct slice head, enum likelihood *likelihood);
