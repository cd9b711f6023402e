/* A speedscope file as it is written. Its frames, a profile's unit and a sample's weight may each come after
 * what needs them, so they are put together only at its end. */
#pragma once

#include "formats/collector.h"
#include "formats/json/json_stream.h"

struct speedscope_unit {
    const char *word;
    enum unit_kind kind;
    int digits; /* of a time: nanoseconds are its values times ten to this */
};

struct speedscope_profile {
    struct buffer name;
    const struct speedscope_unit *unit; /* NULL if the file is cut before it */
    bool is_evented;
    bool is_usable; /* it is whole, or all but its lists came before the cut */
    uint32_t top;   /* the node of its empty stack */
    /* For each sample its stack and weight; for each event the stack after it, and its `at`. */
    id_vector stacks;
    VECTOR(struct json_number) values;
};

struct speedscope_document {
    struct collector *collector;
    struct json_stream *stream;
    VECTOR(struct speedscope_profile) profiles;
    struct stack_tree stacks; /* its frames are indexes of `frames`, but for each profile's `top` */
    id_vector frames;         /* from collector_frame() */
    bool has_profiles, has_frames;
    bool is_own; /* foldstack wrote it */

    id_vector path; /* the nodes of the last stack */
    struct buffer name, source;
};

/* Reads the stream's next document. Call speedscope_document_deinit() even after a fault. */
void speedscope_document_read(struct speedscope_document *document, struct collector *collector,
                              struct json_stream *stream);
void speedscope_document_deinit(struct speedscope_document *document);
