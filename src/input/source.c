#include "input/source.h"

#include "base/memory.h"
#include "base/threshold.h"

void source_destroy(struct source *source)
{
    while (source) {
        struct source *below = source->below;

        if (source->release)
            source->release(source);
        error_destroy(source->error);
        buffer_deinit(&source->ahead);
        free(source);
        source = below;
    }
}

static size_t produce_fully(struct source *source, char *out, size_t len)
{
    size_t done = 0;

    while (done < len && !source->has_ended) {
        size_t count = source->produce(source, out + done, len - done);

        source->has_ended = !count;
        done += count;
    }
    return done;
}

size_t source_read(struct source *source, char *out, size_t len)
{
    size_t buffered = MIN_OF(len, source->ahead.len - source->ahead_used);

    if (buffered)
        memcpy(out, source->ahead.data + source->ahead_used, buffered);
    source->ahead_used += buffered;
    return buffered + produce_fully(source, out + buffered, len - buffered);
}

size_t source_read_some(struct source *source, char *out, size_t len)
{
    size_t buffered = source->ahead.len - source->ahead_used;

    if (buffered || source->has_ended)
        return source_read(source, out, MIN_OF(len, buffered));

    size_t count = source->produce(source, out, len);
    source->has_ended = !count;
    return count;
}

struct slice source_peek(struct source *source, size_t len)
{
    struct buffer *ahead = &source->ahead;
    size_t buffered = ahead->len - source->ahead_used;

    if (buffered < len && !source->has_ended) {
        size_t wanted = MAX_OF(len - buffered, THRESHOLD(64 * KIB, 100));

        buffer_drop(ahead, source->ahead_used);
        source->ahead_used = 0;
        buffer_reserve(ahead, wanted);
        /* A pipe is not waited for beyond `len`. */
        while (ahead->len < len && !source->has_ended) {
            size_t count = source->produce(source, ahead->data + ahead->len, buffered + wanted - ahead->len);

            source->has_ended = !count;
            ahead->len += count;
        }
    }
    return slice_skip(buffer_slice(ahead), source->ahead_used);
}

void source_skip(struct source *source, size_t len)
{
    source->ahead_used += len;
}

struct error *source_take_error(struct source *source)
{
    struct error *error = source->error;

    source->error = NULL;
    return error;
}

bool source_read_line(struct source *source, struct buffer *line)
{
    bool is_whole = false;

    line->len = 0;
    for (struct slice rest; !is_whole && (rest = source_peek(source, 1)).len;) {
        size_t len = rest.len;
        struct slice piece = slice_take_until(&rest, '\n');

        is_whole = piece.len < len;
        buffer_append(line, piece);
        source_skip(source, len - rest.len);
    }
    buffer_string(line);
    return is_whole || (line->len && !source->error);
}

void source_end_with(struct source *source, const char *own)
{
    source->error = source_take_error(source->below);
    if (!source->error && own)
        source->error = error_create(ERROR_FAILED, "%s", own);
}
