#include "output/packed_columns.h"

#include <resolv.h>

#include "base/protobuf.h"
#include "base/threshold.h"
#include "output/compressor.h"

/* A multiple of 3, so that only the last piece of base64 is padded. */
#define BYTES_PER_LINE THRESHOLD(3000, 30)

void packed_columns_append(struct buffer *out, const char *const *names, const struct buffer *columns,
                           size_t count)
{
    struct compressor *compressor = compressor_create(COMPRESSION_GZIP);
    CLEANUP(buffer_deinit) struct buffer head = { 0 };
    CLEANUP(buffer_deinit) struct buffer packed = { 0 };

    for (size_t i = 0; i < count; i++) {
        head.len = 0;
        protobuf_put_varint(&head, strlen(names[i]));
        buffer_append_string(&head, names[i]);
        protobuf_put_varint(&head, columns[i].len);
        buffer_append(&packed, compressor_feed(compressor, buffer_slice(&head), false));
        buffer_append(&packed, compressor_feed(compressor, buffer_slice(&columns[i]), i + 1 == count));
    }
    compressor_destroy(compressor);
    for (size_t at = 0; at < packed.len; at += BYTES_PER_LINE) {
        size_t room = (size_t)2 * BYTES_PER_LINE;

        out->len +=
            (size_t)b64_ntop((const unsigned char *)packed.data + at, MIN_OF(BYTES_PER_LINE, packed.len - at),
                             buffer_reserve(out, room), room);
        buffer_append_byte(out, '\n');
    }
}
