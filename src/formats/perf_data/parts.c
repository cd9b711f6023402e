#include "formats/perf_data/parts.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/input.h"

/* Whole records of one file, about a block of them once they are unpacked. */
struct stretch {
    uint64_t earliest; /* of its records and all that follow in the file; one with no time counts as 0 */
    uint64_t offset, len;
    unsigned part;
};

struct part {
    struct errand survey;
    const struct metadata *metadata;
    char *path;
    unsigned index;

    VECTOR(struct stretch) stretches;
    enum stream_result last_result; /* of the survey */
    bool is_cut, is_unopened;
    struct error *failure;

    struct record_stream stream; /* for the second reading */
    bool has_ended;
};

void parts_open(struct parts *folder, const char *path, struct read_ahead *ahead)
{
    struct stat status;
    const char *pattern = !stat(path, &status) && S_ISDIR(status.st_mode) ? "/data" : "";

    *folder = (struct parts){ .ahead = ahead };
    for (unsigned index = 0;; index++) {
        CLEANUP(buffer_deinit) struct buffer name = { 0 };

        buffer_printf(&name, "%s%s.%u", path, pattern, index);

        bool is_there = !access(buffer_string(&name), F_OK), is_absent = !is_there && errno == ENOENT;
        if (is_absent && index)
            return;
        vector_push(&folder->files, memory_new(struct part));
        **vector_last(&folder->files) = (struct part){ .metadata = ahead->metadata,
                                                       .path = memory_copy_string(buffer_slice(&name)),
                                                       .index = index };
        /* Its survey will tell why. */
        if (!is_there)
            return;
    }
}

void parts_close(struct parts *folder)
{
    vector_for_each (part, &folder->files) {
        record_stream_deinit(&(*part)->stream);
        vector_deinit(&(*part)->stretches);
        error_destroy((*part)->failure);
        free((*part)->path);
        free(*part);
    }
    vector_deinit(&folder->files);
    vector_deinit(&folder->plan);
    error_destroy(folder->failure);
}

/* Only what must keep its place among the samples counts. */
static uint64_t earliest_of(const struct record_run *run)
{
    if (run_first(run)->time)
        return run_first(run)->time;
    for (const struct indexed_record *record = run_first(run); record <= run_last(run); record++) {
        if (record_has_a_place(record_type(block_record(run->block, record))))
            return 0;
    }
    return UINT64_MAX;
}

/* Returns the result that has ended it. */
static enum stream_result find_stretches(struct part *part, struct source *source,
                                         struct record_stream *stream)
{
    uint64_t size = 0, last_offset = 0;
    struct record_run run;

    vector_push(&part->stretches, (struct stretch){ UINT64_MAX, .part = part->index });
    for (;;) {
        enum stream_result result = record_stream_next(stream, part->metadata, &run);

        if (result == STREAM_RUN) {
            uint64_t stored_size = stream->run_offset - vector_last(&part->stretches)->offset;

            if (MAX_OF(size, stored_size) >= BLOCK_LEN && stream->run_offset != last_offset) {
                vector_push(&part->stretches,
                            (struct stretch){ UINT64_MAX, stream->run_offset, 0, part->index });
                size = 0;
            }
            vector_last(&part->stretches)->earliest =
                MIN_OF(vector_last(&part->stretches)->earliest, earliest_of(&run));
            size += run_size(&run);
            last_offset = stream->run_offset;
        } else if (result == STREAM_NEEDS_BYTES) {
            struct block *block = record_stream_make_room(stream);
            size_t count = source_read(source, block->bytes + block->len, BLOCK_LEN);

            block->len += count;
            if (!count)
                return result;
        } else if (result != STREAM_DESCRIPTION) {
            return result;
        }
    }
}

static void survey(struct errand *errand)
{
    struct part *part = (struct part *)errand;
    CLEANUP(record_stream_deinit) struct record_stream stream = { 0 };
    CLEANUP(input_close) struct input input;
    struct error *error = input_open_raw(&input, part->path);

    if (error) {
        part->is_unopened = true;
        part->failure = error_create(
            error->kind, "a data.N file of this perf record --threads folder is missing or unreadable: %s",
            error->message);
        error_destroy(error);
        return;
    }
    part->last_result = find_stretches(part, input.text, &stream);
    part->is_cut = record_stream_is_cut(&stream);
    part->failure = source_take_error(input.text);

    uint64_t end = record_stream_position(&stream), earliest = UINT64_MAX;
    for (size_t i = part->stretches.len; i-- > 0;) {
        struct stretch *stretch = &part->stretches.items[i];

        stretch->earliest = earliest = MIN_OF(earliest, stretch->earliest);
        stretch->len = end - stretch->offset;
        end = stretch->offset;
    }
}

static void note_loss(struct parts *folder, const char *loss)
{
    folder->loss = folder->loss ? folder->loss : loss;
}

/* Returns whether the parts after it count. */
static bool add_to_plan(struct parts *folder, struct part *part)
{
    vector_for_each (stretch, &part->stretches)
        vector_push(&folder->plan, *stretch);
    vector_deinit(&part->stretches);
    error_keep_first(&folder->failure, part->failure);
    part->failure = NULL;
    if (part->is_unopened)
        return false;
    folder->has_trace |= part->last_result == STREAM_HARDWARE_TRACE;
    if (part->last_result == STREAM_JOINED)
        folder->loss = RECORDING_JOINED;
    else if (part->last_result == STREAM_CORRUPT)
        note_loss(folder, RECORDING_CORRUPT);
    else if (part->is_cut)
        note_loss(folder, RECORDING_CUT);
    return part->last_result == STREAM_NEEDS_BYTES;
}

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;

    if (a->earliest != b->earliest)
        return ORDER_OF(a->earliest, b->earliest);
    return a->part != b->part ? ORDER_OF(a->part, b->part) : ORDER_OF(a->offset, b->offset);
}

static void make_plan(struct parts *folder)
{
    errands_wait_for_all(folder->ahead->errands);
    for (size_t i = 0; i < folder->files.len && add_to_plan(folder, folder->files.items[i]); i++)
        continue;
    vector_sort(&folder->plan, compare_stretches);
    folder->is_planned = true;
}

static bool feed_stretch(struct parts *folder)
{
    struct block *block = read_ahead_take(folder->ahead, &folder->failure);

    if (!block)
        return false;

    const struct stretch *stretch = &folder->plan.items[folder->fed++];
    struct part *part = folder->files.items[stretch->part];

    /* The file has changed since its survey, if the last stretch has not ended where this one starts. */
    bool follows = record_stream_position(&part->stream) == stretch->offset;
    if (!follows || block->len < stretch->len)
        note_loss(folder, RECORDING_CUT);
    folder->bytes_read += block->len;
    part->has_ended |= !follows;
    if (part->has_ended)
        block_release(block);
    else
        record_stream_feed(&part->stream, block, part->metadata);
    folder->is_in_stretch = true;
    return true;
}

static bool take_run(struct parts *folder, struct record_run *run)
{
    struct part *part = folder->files.items[folder->plan.items[folder->fed - 1].part];

    while (!part->has_ended) {
        enum stream_result result = record_stream_next(&part->stream, part->metadata, run);

        run->part = part->index + 1;
        if (result == STREAM_RUN || result == STREAM_NEEDS_BYTES)
            return result == STREAM_RUN;
        part->has_ended = result != STREAM_DESCRIPTION;
        if (part->has_ended)
            note_loss(folder, RECORDING_CORRUPT);
    }
    return false;
}

enum parts_result parts_next(struct parts *folder, struct record_run *run, uint64_t *horizon)
{
    if (folder->surveys_started < folder->files.len)
        return PARTS_NOT_READY;
    if (!folder->is_planned)
        make_plan(folder);
    if (!folder->is_in_stretch && folder->fed == folder->plan.len)
        return PARTS_END;
    if (!folder->is_in_stretch && !feed_stretch(folder))
        return PARTS_NOT_READY;
    if (take_run(folder, run))
        return PARTS_RUN;
    folder->is_in_stretch = false;
    *horizon = folder->fed < folder->plan.len ? folder->plan.items[folder->fed].earliest : 0;
    return PARTS_HORIZON;
}

struct errand *parts_find_errand(struct parts *folder)
{
    if (folder->surveys_started < folder->files.len)
        return errands_hand_out(folder->ahead->errands,
                                &folder->files.items[folder->surveys_started++]->survey, survey);
    if (folder->ordered == folder->plan.len || !read_ahead_has_room(folder->ahead))
        return NULL;

    const struct stretch *stretch = &folder->plan.items[folder->ordered++];
    return read_ahead_order(folder->ahead, (struct file_range){ stretch->offset, stretch->len,
                                                                folder->files.items[stretch->part]->path });
}
