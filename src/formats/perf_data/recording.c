#include "formats/perf_data/recording.h"

#include <sys/stat.h>

#define PIPE_HEADER_LEN 16

static struct error *open_file(struct recording *self)
{
    struct input *input = self->input;
    struct error *error = kept_text_init(&self->file, input);
    struct stat status;

    for (struct slice more;
         !error && !input->is_seekable && (more = source_peek(input->text, BLOCK_LEN)).len;)
        source_skip(input->text, more.len);
    self->state.failure = source_take_error(input->text);
    if (!error && !fstat(self->file.fd, &status))
        self->file_size = (uint64_t)status.st_size - MIN_OF(self->file.start, (uint64_t)status.st_size);
    return error;
}

struct error *recording_open(struct recording *self, struct input *input, const char *path)
{
    struct slice head = source_peek(input->text, PIPE_HEADER_LEN);
    struct error *error = NULL;

    *self = (struct recording){ .input = input, .path = path, .ahead = { &self->errands, &self->metadata } };
    errands_init(&self->errands);
    if (slice_starts_with(head, "2ELIFREP"))
        return error_create(ERROR_FAILED,
                            "it was recorded on a big-endian machine; try: perf script -i FILE | foldstack");
    if (!slice_starts_with(head, "PERFILE2"))
        return error_create(ERROR_NO_PROFILE, "it is not a perf.data recording");
    if (number_at(head, 8, 8) == PIPE_HEADER_LEN) {
        source_skip(input->text, PIPE_HEADER_LEN);
        self->state = (struct file_header){ PIPE_HEADER_LEN, INT64_MAX };
        error = input->is_seekable ? open_file(self) : NULL;
    } else if (!(error = open_file(self))) {
        error = file_header_read(&self->state, &self->file, self->file_size, &self->metadata);
    }
    record_stream_feed(&self->stream, block_create(self->state.start, 0), &self->metadata);
    return error;
}

void recording_close(struct recording *self)
{
    read_ahead_deinit(&self->ahead);
    parts_close(&self->folder);
    errands_deinit(&self->errands);
    record_stream_deinit(&self->stream);
    kept_text_deinit(&self->file);
    error_destroy(self->state.failure);
    metadata_deinit(&self->metadata);
}

static void note_loss(struct recording *self, const char *loss)
{
    self->state.loss = self->state.loss ? self->state.loss : loss;
}

static bool is_piped(const struct recording *self)
{
    return self->file.fd <= 0;
}

bool recording_is_serial(const struct recording *self)
{
    return is_piped(self) || self->stream.zstd;
}

/* The first block is not worth it, as the metadata in it would make any index void. */
static bool find_range_to_order(const struct recording *self, struct file_range *range)
{
    uint64_t offset = MAX_OF(self->ordered_until, record_stream_position(&self->stream));
    uint64_t limit = MIN_OF(self->state.end, self->file_size);

    if (self->has_ended || recording_is_serial(self) ||
        record_stream_end(&self->stream) == self->state.start || offset >= limit)
        return false;
    *range =
        (struct file_range){ offset, MIN_OF(BLOCK_LEN, limit - offset), NULL, self->file.fd, self->file.start,
                             limit };
    return true;
}

static size_t read_from_pipe(struct recording *self, struct block *block)
{
    size_t count = source_read_some(self->input->text, block->bytes + block->len, BLOCK_LEN);

    block->len += count;
    if (!count)
        error_keep_first(&self->state.failure, source_take_error(self->input->text));
    return count;
}

static size_t read_from_file(struct recording *self, struct block *block)
{
    uint64_t offset = block->offset + block->len;
    /* If a worker has guessed wrongly, only one record is missing before the next worker's block. */
    size_t enough = self->ahead.first ? MIN_OF(record_stream_lacks(&self->stream), BLOCK_LEN) : BLOCK_LEN;
    size_t wanted = MIN_OF(enough, self->state.end - offset);
    size_t count = block_read_more(block, self->file.fd, self->file.start, wanted, &self->state.failure);

    /* A recording that does not say how long it is must still be as long as it was at first. */
    if (!count && offset < (self->state.end == INT64_MAX ? self->file_size : self->state.end))
        note_loss(self, RECORDING_CUT);
    return count;
}

/* Gives the stream more bytes, or ends it. False if they are not ready. */
static bool refill(struct recording *self)
{
    struct record_stream *stream = &self->stream;
    struct file_range range;

    while (self->ahead.first && self->ahead.first->range.offset <= record_stream_position(stream)) {
        struct error *error = NULL;
        struct block *block = read_ahead_take(&self->ahead, &error);

        /* What an error has left out is read again below, which tells of it. */
        error_destroy(error);
        if (!block)
            return false;
        if (block->offset + block->len > record_stream_end(stream)) {
            record_stream_feed(stream, block, &self->metadata);
            return true;
        }
        block_release(block);
    }
    if (!self->ahead.first && find_range_to_order(self, &range))
        return false;
    if ((is_piped(self) ? read_from_pipe : read_from_file)(self, record_stream_make_room(stream)))
        return true;
    if (record_stream_is_cut(stream))
        note_loss(self, RECORDING_CUT);
    self->has_ended = true;
    if (self->state.has_parts) {
        errands_wait_for_all(&self->errands);
        read_ahead_deinit(&self->ahead);
        parts_open(&self->folder, self->path, &self->ahead);
    }
    return true;
}

static void take_description(struct recording *self)
{
    struct slice description = buffer_slice(&self->stream.description);

    if (metadata_is_in_record(description)) {
        errands_wait_for_all(&self->errands);
        metadata_add_record(&self->metadata, description);
    }
}

static enum recording_result next_of_folder(struct recording *self, struct record_run *run, uint64_t *horizon)
{
    struct parts *folder = &self->folder;
    enum parts_result result = folder->files.len ? parts_next(folder, run, horizon) : PARTS_END;

    self->state.has_trace |= folder->has_trace;
    if (result != PARTS_END)
        return result == PARTS_RUN       ? RECORDING_RUN
               : result == PARTS_HORIZON ? RECORDING_HORIZON
                                         : RECORDING_NOT_READY;
    note_loss(self, folder->loss);
    error_keep_first(&self->state.failure, folder->failure);
    folder->failure = NULL;
    return RECORDING_END;
}

enum recording_result recording_next(struct recording *self, bool is_looking_ahead, struct record_run *run,
                                     uint64_t *horizon)
{
    while (!self->has_ended) {
        enum stream_result result =
            self->held_back ? self->held_back : record_stream_next(&self->stream, &self->metadata, run);

        self->held_back = result == STREAM_DESCRIPTION && is_looking_ahead ? result : STREAM_RUN;
        if (result == STREAM_RUN)
            return RECORDING_RUN;
        if (self->held_back || (result == STREAM_NEEDS_BYTES && !refill(self)))
            return RECORDING_NOT_READY;
        if (result == STREAM_DESCRIPTION)
            take_description(self);
        else if (result == STREAM_JOINED)
            self->state.loss = RECORDING_JOINED;
        else if (result == STREAM_CORRUPT)
            note_loss(self, RECORDING_CORRUPT);
        self->state.has_trace |= result == STREAM_HARDWARE_TRACE;
        self->has_ended |= result != STREAM_DESCRIPTION && result != STREAM_NEEDS_BYTES;
    }
    return next_of_folder(self, run, horizon);
}

struct errand *recording_find_errand(struct recording *self)
{
    struct file_range range;

    if (self->folder.files.len)
        return parts_find_errand(&self->folder);
    if (!read_ahead_has_room(&self->ahead) || !find_range_to_order(self, &range))
        return NULL;
    self->ordered_until = range.offset + range.len;
    return read_ahead_order(&self->ahead, range);
}

void recording_wait(struct recording *self)
{
    if (self->ahead.first)
        errand_wait(&self->ahead.first->errand);
}

uint64_t recording_position(const struct recording *self)
{
    return record_stream_position(&self->stream) + self->folder.bytes_read;
}
