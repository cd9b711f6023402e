#include "batch/spill.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/decimal.h"
#include "base/descriptor.h"
#include "base/limits.h"
#include "base/threshold.h"

#define READ_STEP THRESHOLD(16 * KIB, 16)
#define BILLION 1000000000

/* Reads one spill. It is cheaper to open than a struct input, which matters since a job opens a spill for
 * every file of the archive. */
struct cursor {
    const char *path;
    int fd;
    uint64_t offset;
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer packed;
    char packed_bytes[READ_STEP];
    bool has_ended;
    struct buffer text;
    size_t used;
    struct slice stack; /* of the current line */
    struct decimal weight;
};

/* A spill_sink that gets the sums before they are rounded. */
struct exact_sink {
    struct error *(*take)(void *context, struct slice stack, struct decimal weight);
    void *context;
};

static struct error *damaged(const struct cursor *cursor)
{
    unlink(cursor->path);
    return error_create(ERROR_FAILED, "'%s' was damaged and is removed; run the same command again",
                        cursor->path);
}

static struct error *decompress_more(struct cursor *cursor)
{
    struct buffer *text = &cursor->text;

    buffer_drop(text, cursor->used);
    cursor->used = 0;
    if (cursor->packed.pos == cursor->packed.size) {
        ssize_t count = descriptor_read_at(cursor->fd, cursor->offset, cursor->packed_bytes, READ_STEP);

        if (count < 0)
            return error_create(ERROR_FAILED, "cannot read '%s': %m", cursor->path);
        cursor->offset += (uint64_t)count;
        cursor->packed = (ZSTD_inBuffer){ cursor->packed_bytes, (size_t)count, 0 };
    }

    size_t room = MAX_OF(text->len, 4 * READ_STEP);
    ZSTD_outBuffer output = { buffer_reserve(text, room), room, 0 };
    size_t status = ZSTD_decompressStream(cursor->zstd, &output, &cursor->packed);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        memory_exhausted();
    text->len += output.pos;
    cursor->has_ended = !status;
    return ZSTD_isError(status) || (status && !output.pos && !cursor->packed.size) ? damaged(cursor) : NULL;
}

static bool is_weight_byte(char c)
{
    return is_digit(c) || c == '.';
}

/* After the last line, `stack.data` is NULL. */
static struct error *advance(struct cursor *cursor)
{
    struct slice rest = slice_skip(buffer_slice(&cursor->text), cursor->used);
    const char *end;

    cursor->stack = (struct slice){ 0 };
    while (!(end = slice_find_byte(rest, '\n'))) {
        if (cursor->has_ended)
            return rest.len ? damaged(cursor) : NULL;

        struct error *error = decompress_more(cursor);
        if (error)
            return error;
        rest = buffer_slice(&cursor->text);
    }

    struct slice line = slice_between(rest.data, end);
    cursor->used += line.len + 1;
    if (!decimal_parse(slice_take_last_while(&line, is_weight_byte), &cursor->weight) ||
        !slice_cut_suffix(&line, " "))
        return damaged(cursor);
    cursor->stack = line;
    return NULL;
}

static void sift_down(struct cursor **heap, size_t len, size_t place)
{
    for (size_t child; (child = 2 * place + 1) < len; place = child) {
        child += child + 1 < len && slice_compare(heap[child + 1]->stack, heap[child]->stack) < 0;
        if (slice_compare(heap[place]->stack, heap[child]->stack) <= 0)
            return;

        struct cursor *smaller = heap[child];
        heap[child] = heap[place];
        heap[place] = smaller;
    }
}

/* False unless the sum, rounded up, fits 64 bits. */
static bool add_weight(struct decimal *sum, struct decimal more)
{
    uint32_t billionths = sum->billionths + more.billionths;

    sum->billionths = billionths % BILLION;
    return !__builtin_add_overflow(sum->whole, more.whole, &sum->whole) &&
           !__builtin_add_overflow(sum->whole, billionths / BILLION, &sum->whole) &&
           (!sum->billionths || sum->whole < UINT64_MAX);
}

static struct error *drain(struct cursor **heap, size_t len, struct exact_sink sink)
{
    CLEANUP(buffer_deinit) struct buffer stack = { 0 };
    struct error *error = NULL;

    for (size_t place = len / 2; place-- > 0;)
        sift_down(heap, len, place);
    while (len && !error) {
        struct decimal weight = { 0 };

        stack.len = 0;
        buffer_append(&stack, heap[0]->stack);
        while (len && !error && slice_equal(heap[0]->stack, buffer_slice(&stack))) {
            if (!add_weight(&weight, heap[0]->weight))
                return error_create(ERROR_FAILED, "in a group, the " WEIGHT_LIMIT_MESSAGE);
            error = advance(heap[0]);
            if (!heap[0]->stack.data)
                heap[0] = heap[--len];
            sift_down(heap, len, 0);
        }
        if (!error)
            error = sink.take(sink.context, buffer_slice(&stack), weight);
    }
    return error;
}

static struct error *merge_exactly(const char *const *paths, size_t count, struct exact_sink sink)
{
    CLEANUP(memory_release) struct cursor *cursors = memory_zeroed(count, sizeof(*cursors));
    CLEANUP(memory_release) struct cursor **heap = memory_zeroed(count, sizeof(*heap));
    struct error *error = NULL;
    size_t len = 0;

    for (size_t i = 0; i < count && !error; i++) {
        cursors[i].path = paths[i];
        cursors[i].zstd = memory_checked(ZSTD_createDCtx());
        cursors[i].fd = open(paths[i], O_RDONLY | O_CLOEXEC);
        error = cursors[i].fd >= 0 ? advance(&cursors[i])
                                   : error_create(ERROR_FAILED, "cannot read '%s': %m", paths[i]);
        if (cursors[i].stack.data)
            heap[len++] = &cursors[i];
    }
    if (!error)
        error = drain(heap, len, sink);
    for (size_t i = 0; i < count; i++) {
        descriptor_close(&cursors[i].fd);
        ZSTD_freeDCtx(cursors[i].zstd);
        buffer_deinit(&cursors[i].text);
    }
    return error;
}

static struct error *round_weight(void *context, struct slice stack, struct decimal weight)
{
    const struct spill_sink *sink = context;

    return sink->take(sink->context, stack, weight.whole + (weight.billionths >= BILLION / 2));
}

struct error *spill_merge(const char *const *paths, size_t count, struct spill_sink sink)
{
    return merge_exactly(paths, count, (struct exact_sink){ round_weight, &sink });
}

void spill_append_line(struct output_file *file, struct slice stack, uint64_t weight)
{
    buffer_append(&file->text, stack);
    buffer_append_byte(&file->text, ' ');
    buffer_append_number(&file->text, weight);
    buffer_append_byte(&file->text, '\n');
    output_file_drain(file);
}

static struct error *take_into_spill(void *file, struct slice stack, uint64_t weight)
{
    spill_append_line(file, stack, weight);
    return NULL;
}

static struct error *take_exactly_into_spill(void *context, struct slice stack, struct decimal weight)
{
    struct output_file *file = context;

    if (!weight.billionths)
        return take_into_spill(file, stack, weight.whole);
    buffer_append(&file->text, stack);
    buffer_printf(&file->text, " %" PRIu64 ".%09u\n", weight.whole, weight.billionths);
    output_file_drain(file);
    return NULL;
}

struct error *spill_merge_into(const char *const *paths, size_t count, const char *path,
                               enum spill_weights weights)
{
    CLEANUP(output_file_deinit) struct output_file file;
    struct error *error = output_file_open_scratch(&file, path);

    if (!error)
        error = weights == SPILL_ROUNDED
                    ? spill_merge(paths, count, (struct spill_sink){ take_into_spill, &file })
                    : merge_exactly(paths, count, (struct exact_sink){ take_exactly_into_spill, &file });
    return error ? error : output_file_commit(&file);
}
