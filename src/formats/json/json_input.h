/* An input of JSON documents: one, or several joined with cat, perhaps with a prompt or other lines around.
 */
#pragma once

#include "formats/format.h"
#include "formats/json/json_stream.h"

struct json_input {
    struct collector *collector;
    struct json_stream stream;
    uint64_t offset, line; /* where the current document starts */
    uint64_t start_time;   /* of the input's first sample; TIME_UNKNOWN until a reader sets it */
};

/* Whether the text opens an object that has a key, or an array of objects. A prompt may start with `[` too.
 */
bool json_input_starts_document(struct slice text);

/* The read() of a whole reader. `read_document` takes one document off the stream and counts its samples, or
 * after a fault those that are whole. It returns false if the document is of some other kind. */
void json_input_read(struct collector *collector, struct input *input, const struct format *format,
                     bool (*read_document)(struct json_input *input));

/* The current document's sample with this number. Its offset serves only to keep samples in order. */
static inline struct sample json_input_sample(const struct json_input *input, uint64_t number)
{
    return sample_at(input->offset + number, input->line);
}
