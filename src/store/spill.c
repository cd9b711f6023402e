#include "store/spill.h"

#include <fcntl.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/decimal.h"
#include "base/descriptor.h"
#include "base/limits.h"
#include "base/threshold.h"
#include "profile/stack_walk.h"

#define READ_STEP THRESHOLD(16 * KIB, 16)

/* Reads one spill. It needs far less memory than a struct input, which matters since many are open at once.
 */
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
    struct tally amount;
};

static struct error *damaged(const struct cursor *cursor)
{
    return error_create(ERROR_FAILED, "'%s' is damaged", cursor->path);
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
    return is_digit(c) || c == '.' || c == '/';
}

static bool parse_amount(struct slice text, struct tally *amount)
{
    struct decimal weight;

    if (!decimal_parse(slice_take_until(&text, '/'), &weight))
        return false;
    *amount = (struct tally){ .weight = weight.whole, .millionths = weight.billionths / 1000 };
    return !text.len || slice_to_number(text, &amount->samples);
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
    if (!parse_amount(slice_take_last_while(&line, is_weight_byte), &cursor->amount) ||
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
static bool add_amount(struct tally *sum, struct tally more)
{
    uint32_t millionths = sum->millionths + more.millionths;

    sum->millionths = millionths % MILLION;
    sum->samples += more.samples;
    return !__builtin_add_overflow(sum->weight, more.weight, &sum->weight) &&
           !__builtin_add_overflow(sum->weight, millionths / MILLION, &sum->weight) &&
           (!sum->millionths || sum->weight < UINT64_MAX);
}

static struct error *drain(struct cursor **heap, size_t len, struct spill_sink sink)
{
    CLEANUP(buffer_deinit) struct buffer stack = { 0 };
    struct error *error = NULL;

    for (size_t place = len / 2; place-- > 0;)
        sift_down(heap, len, place);
    while (len && !error) {
        struct tally amount = { 0 };

        stack.len = 0;
        buffer_append(&stack, heap[0]->stack);
        while (len && !error && slice_equal(heap[0]->stack, buffer_slice(&stack))) {
            if (!add_amount(&amount, heap[0]->amount))
                return error_create(ERROR_FAILED, "in a group, the " WEIGHT_LIMIT_MESSAGE);
            error = advance(heap[0]);
            if (!heap[0]->stack.data)
                heap[0] = heap[--len];
            sift_down(heap, len, 0);
        }
        if (!error)
            error = sink.take(sink.context, buffer_slice(&stack), amount);
    }
    return error;
}

static struct error *merge_exactly(const char *const *paths, size_t count, struct spill_sink sink)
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

static struct error *round_weight(void *context, struct slice stack, struct tally amount)
{
    const struct spill_sink *sink = context;

    return sink->take(sink->context, stack,
                      (struct tally){ amount.weight + (amount.millionths >= MILLION / 2), amount.samples });
}

struct error *spill_merge(const char *const *paths, size_t count, struct spill_sink sink)
{
    return merge_exactly(paths, count, (struct spill_sink){ round_weight, &sink });
}

void spill_append_line(struct output_file *file, struct slice stack, struct tally amount)
{
    buffer_append(&file->text, stack);
    buffer_append_byte(&file->text, ' ');
    buffer_append_number(&file->text, amount.weight);
    if (amount.millionths)
        buffer_printf(&file->text, ".%06u", amount.millionths);
    if (amount.samples) {
        buffer_append_byte(&file->text, '/');
        buffer_append_number(&file->text, amount.samples);
    }
    buffer_append_byte(&file->text, '\n');
    output_file_drain(file);
}

static struct error *take_into_spill(void *file, struct slice stack, struct tally amount)
{
    spill_append_line(file, stack, amount);
    return NULL;
}

struct error *spill_merge_into(const char *const *paths, size_t count, const char *path)
{
    CLEANUP(output_file_deinit) struct output_file file;
    struct error *error = output_file_open_scratch(&file, path);

    if (!error)
        error = merge_exactly(paths, count, (struct spill_sink){ take_into_spill, &file });
    return error ? error : output_file_commit(&file);
}

struct error *spill_walk_tree(const struct stack_tree *tree, const struct name_table *names,
                              struct spill_sink sink)
{
    CLEANUP(stack_walk_deinit) struct stack_walk walk;
    CLEANUP(stack_text_deinit) struct stack_text text = { 0 };
    struct error *error = NULL;

    stack_walk_init(&walk, tree, names, STACK_ROOT);
    while (!error && stack_walk_next(&walk)) {
        stack_text_update(&text, &walk);
        error = sink.take(sink.context, slice_head(buffer_slice(&text.bytes), text.bytes.len - 1),
                          *stack_tree_tally(tree, walk.node));
    }
    return error;
}

struct error *spill_write_tree(const char *path, const struct stack_tree *tree,
                               const struct name_table *names)
{
    CLEANUP(output_file_deinit) struct output_file file;
    struct error *error = output_file_open_scratch(&file, path);

    if (!error)
        error = spill_walk_tree(tree, names, (struct spill_sink){ take_into_spill, &file });
    return error ? error : output_file_commit(&file);
}
