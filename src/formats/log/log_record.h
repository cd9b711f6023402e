/* Undoes what a log does to a line besides giving it a prefix: JSON, logfmt, syslog's escapes, and the
 * pieces into which a container runtime cuts a long line. */
#pragma once

#include "base/buffer.h"

/* Zero is empty. */
struct log_decoder {
    bool keeps_line_ends;    /* in JSON, as Docker does, so a message without one is a piece */
    struct buffer pieces[2]; /* the line so far, of standard output and of standard error */
    struct buffer prefix, joined, unescaped;
};

void log_decoder_deinit(struct log_decoder *decoder);

/* The value for `keeps_line_ends`. */
bool log_keeps_line_ends(struct slice head);

/* Sets `lines` to the lines of text in a line of the log, until the next call. The first has the prefix,
 * which for JSON is made of the fields that name the writer. False for a piece, which is held back. */
bool log_decode(struct log_decoder *decoder, struct slice line, struct slice *lines);

static inline bool log_decoder_holds_pieces(const struct log_decoder *decoder)
{
    return decoder->pieces[0].len || decoder->pieces[1].len;
}

/* Whether the line is JSON or has a time of day near its start. */
bool log_is_record(struct slice line);
