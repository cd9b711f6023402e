#include "formats/perf_data/record_stream.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd_errors.h>

#include "base/descriptor.h"
#include "base/threshold.h"

#define PIPE_HEADER_LEN 16
#define FILE_HEADER_LEN 104
#define SECTION_MAX (64 * MIB)
#define STEP THRESHOLD(256 * KIB, 200)
#define CUT "the recording is cut short; its whole samples count"
#define JOINED "another recording is joined to this one, and does not count; give each as an input of its own"
#define CORRUPT "the recording is corrupt; the samples before the damage count"

static size_t read_file(struct record_stream *stream, uint64_t offset, char *out, size_t len)
{
    ssize_t count = descriptor_read_at(stream->file.fd, stream->file.start + offset, out, len);

    if (count < 0)
        error_keep_first(&stream->failure, error_from_errno());
    return (size_t)MAX_OF(count, 0);
}

static struct slice read_section(struct record_stream *stream, uint64_t offset, uint64_t size,
                                 struct buffer *out)
{
    bool is_sane = size <= MIN_OF(SECTION_MAX, stream->file_size) && offset <= INT64_MAX / 2;
    size_t count = is_sane ? read_file(stream, offset, buffer_reserve(out, size), size) : 0;

    if ((!is_sane || count != size) && !stream->loss)
        stream->loss = CUT;
    return count ? (struct slice){ out->data, count } : SLICE("");
}

/* `pointer` is an offset and a size. */
static struct slice read_section_at(struct record_stream *stream, struct slice text, size_t pointer,
                                    struct buffer *out)
{
    return read_section(stream, number_at(text, pointer, 8), number_at(text, pointer + 8, 8), out);
}

static void read_features(struct record_stream *stream, struct slice header)
{
    CLEANUP(buffer_deinit) struct buffer pointer = { 0 };
    CLEANUP(buffer_deinit) struct buffer content = { 0 };
    uint64_t features = number_at(header, 72, 8), place = stream->end, end = place;
    char beyond[256];

    stream->has_trace = features >> FEATURE_AUXTRACE & 1;
    for (; features; features &= features - 1, place += 16) {
        int feature = __builtin_ctzll(features);

        struct slice section = read_section(stream, place, 16, &pointer);

        metadata_add_feature(&stream->metadata, (uint64_t)feature,
                             read_section_at(stream, section, 0, &content));
        /* If the file is cut, the later sections show that. If not, only this one is damaged. */
        if (feature == FEATURE_TRACING_DATA && features & (features - 1) && stream->loss) {
            stream->loss = NULL;
            continue;
        }
        end = MAX_OF(end, (number_at(section, 0, 8) + number_at(section, 8, 8)) & INT64_MAX / 2);
    }

    if (slice_find((struct slice){ beyond, read_file(stream, end, beyond, sizeof(beyond)) }, "PERFILE2"))
        stream->loss = JOINED;
}

static struct error *read_file_header(struct record_stream *stream)
{
    CLEANUP(buffer_deinit) struct buffer header_bytes = { 0 };
    CLEANUP(buffer_deinit) struct buffer attr_bytes = { 0 };
    CLEANUP(buffer_deinit) struct buffer ids = { 0 };
    struct stat status;

    stream->file_size = fstat(stream->file.fd, &status) ? 0 : (uint64_t)status.st_size;

    struct slice header = read_section(stream, 0, FILE_HEADER_LEN, &header_bytes);
    struct bytes attrs = { read_section_at(stream, header, 24, &attr_bytes) };
    uint64_t attr_size = number_at(header, 16, 8), data_size = number_at(header, 48, 8);

    while (attr_size > 16 && attrs.rest.len >= attr_size && !stream->loss) {
        struct slice attr = bytes_take(&attrs, 1, attr_size);

        metadata_add_attr(&stream->metadata, slice_head(attr, attr.len - 16),
                          read_section_at(stream, attr, attr.len - 16, &ids));
    }
    if (stream->loss && stream->failure)
        return error_create(stream->failure->kind, "%s", stream->failure->message);
    if (stream->loss || !stream->metadata.attrs.len)
        return error_create(ERROR_FAILED, "the header of this perf.data is cut or corrupt");
    stream->offset = number_at(header, 40, 8) & INT64_MAX / 2;
    stream->end = data_size ? stream->offset + (data_size & INT64_MAX / 2) : INT64_MAX;
    stream->has_parts = number_at(header, 72, 8) >> FEATURE_FOLDER & 1;
    if (data_size)
        read_features(stream, header);
    else
        stream->loss = "perf record did not finish the recording; its whole samples count";
    return NULL;
}

struct error *record_stream_open(struct record_stream *stream, struct input *input, const char *path)
{
    struct slice head = source_peek(input->text, PIPE_HEADER_LEN);

    *stream = (struct record_stream){ .input = input, .path = path };
    if (slice_starts_with(head, "2ELIFREP"))
        return error_create(ERROR_FAILED,
                            "it was recorded on a big-endian machine; try: perf script -i FILE | foldstack");
    if (!slice_starts_with(head, "PERFILE2"))
        return error_create(ERROR_NO_PROFILE, "it is not a perf.data recording");
    if (number_at(head, 8, 8) == PIPE_HEADER_LEN) {
        source_skip(input->text, PIPE_HEADER_LEN);
        return NULL;
    }

    struct error *error = kept_text_init(&stream->file, input);
    while (!error && !input->is_seekable && (head = source_peek(input->text, STEP)).len)
        source_skip(input->text, head.len);
    stream->failure = source_take_error(input->text);
    return error ? error : read_file_header(stream);
}

void record_stream_close(struct record_stream *stream)
{
    metadata_deinit(&stream->metadata);
    error_destroy(stream->failure);
    kept_text_deinit(&stream->file);
    input_close(&stream->part);
    buffer_deinit(&stream->stored);
    buffer_deinit(&stream->unpacked);
    ZSTD_freeDCtx(stream->zstd);
}

/* Adds the bytes that are ready to `stored`, and waits only if there are none. False at the end. */
static bool store_more(struct record_stream *stream)
{
    buffer_drop(&stream->stored, stream->stored_used);
    stream->stored_used = 0;
    if (stream->file.fd > 0 && !stream->part.text) {
        size_t wanted = MIN_OF(STEP, stream->end - stream->offset);
        size_t count = read_file(stream, stream->offset, buffer_reserve(&stream->stored, wanted), wanted);

        if (!count && wanted && !stream->loss)
            stream->loss = CUT;
        stream->offset += count;
        stream->stored.len += count;
        return count > 0;
    }

    struct source *source = stream->part.text ? stream->part.text : stream->input->text;
    struct slice more = source_peek(source, 1);
    buffer_append(&stream->stored, more);
    source_skip(source, more.len);
    if (!more.len)
        error_keep_first(&stream->failure, source_take_error(source));
    return more.len;
}

/* Empty if the next record is not whole yet. */
static struct slice take_record(const struct buffer *buffer, size_t *used, bool *is_corrupt)
{
    struct slice rest = slice_skip(buffer_slice(buffer), *used);
    size_t size = number_at(rest, 6, 2);

    *is_corrupt = rest.len >= RECORD_HEADER_LEN && size < RECORD_HEADER_LEN;
    if (*is_corrupt || rest.len < MAX_OF(size, RECORD_HEADER_LEN))
        return SLICE("");
    *used += size;
    return slice_head(rest, size);
}

/* Takes the bytes that follow a record and are not counted in its size. `out` may be NULL. */
static void take_payload(struct record_stream *stream, uint64_t len, struct buffer *out)
{
    for (;;) {
        struct slice part = slice_head(slice_skip(buffer_slice(&stream->stored), stream->stored_used), len);

        if (out && out->len < SECTION_MAX)
            buffer_append(out, part);
        stream->stored_used += part.len;
        len -= part.len;
        if (!len)
            return;
        if (!store_more(stream)) {
            stream->loss = CUT;
            return;
        }
    }
}

/* All payloads are one zstd frame that never ends, and a record may straddle two. */
static bool unpack_more(struct record_stream *stream)
{
    buffer_drop(&stream->unpacked, stream->unpacked_used);
    stream->unpacked_used = 0;
    if (!stream->zstd)
        stream->zstd = memory_checked(ZSTD_createDCtx());

    ZSTD_outBuffer output = { buffer_reserve(&stream->unpacked, STEP), STEP, 0 };
    size_t status = ZSTD_decompressStream(stream->zstd, &output, &stream->packed);

    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        memory_exhausted();
    stream->unpacked.len += output.pos;
    stream->may_hold_output = output.pos == STEP;
    return !ZSTD_isError(status);
}

static bool open_next_part(struct record_stream *stream)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    struct stat status;

    if (!stream->has_parts)
        return false;
    input_close(&stream->part);
    buffer_printf(&path, !stat(stream->path, &status) && S_ISDIR(status.st_mode) ? "%s/data.%u" : "%s.%u",
                  stream->path, stream->next_part++);
    if (access(buffer_string(&path), F_OK) && errno == ENOENT && stream->next_part > 1)
        return false;

    struct error *error = input_open_raw(&stream->part, path.data);
    if (error)
        error_keep_first(&stream->failure,
                         error_create(error->kind,
                                      "a data.N file of this perf record --threads folder is "
                                      "missing or unreadable: %s",
                                      error->message));
    error_destroy(error);
    stream->stored.len = stream->stored_used = stream->unpacked.len = stream->unpacked_used = 0;
    if (stream->zstd)
        ZSTD_DCtx_reset(stream->zstd, ZSTD_reset_session_only);
    return !error;
}

/* Deals with compressed records and with those that a payload follows. True for any other record. */
static bool is_passed_on(struct record_stream *stream, struct slice record)
{
    uint32_t type = record_type(record);
    struct bytes body = { slice_skip(record, RECORD_HEADER_LEN) };

    if (type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2) {
        struct slice payload =
            type == RECORD_COMPRESSED ? body.rest : bytes_take(&body, bytes_number(&body, 8), 1);

        stream->packed = (ZSTD_inBuffer){ payload.data, payload.len, 0 };
    } else if (type == RECORD_TRACING_DATA) {
        CLEANUP(buffer_deinit) struct buffer data = { 0 };

        take_payload(stream, bytes_number(&body, 4), &data);
        metadata_add_feature(&stream->metadata, FEATURE_TRACING_DATA, buffer_slice(&data));
    } else if (type == RECORD_AUXTRACE) {
        stream->has_trace = true;
        take_payload(stream, bytes_number(&body, 8), NULL);
    } else {
        metadata_add_record(&stream->metadata, record);
        return true;
    }
    return false;
}

struct slice record_stream_next(struct record_stream *stream)
{
    for (bool is_corrupt = false; !is_corrupt;) {
        struct slice record = take_record(&stream->unpacked, &stream->unpacked_used, &is_corrupt);

        if (record.len)
            return record;
        if (is_corrupt || stream->packed.pos < stream->packed.size || stream->may_hold_output) {
            is_corrupt = is_corrupt || !unpack_more(stream);
            continue;
        }
        if (slice_starts_with(slice_skip(buffer_slice(&stream->stored), stream->stored_used), "PERFILE2")) {
            stream->loss = JOINED;
            break;
        }
        record = take_record(&stream->stored, &stream->stored_used, &is_corrupt);
        if (record.len && is_passed_on(stream, record))
            return record;
        if (record.len || is_corrupt || store_more(stream))
            continue;
        if (!stream->loss && (stream->stored.len || stream->unpacked.len > stream->unpacked_used))
            stream->loss = CUT;
        if (!open_next_part(stream))
            return SLICE("");
    }
    stream->loss = stream->loss ? stream->loss : CORRUPT;
    return SLICE("");
}
