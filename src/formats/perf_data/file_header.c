#include "formats/perf_data/file_header.h"

#include "base/descriptor.h"
#include "formats/perf_data/record_stream.h"

#define FILE_HEADER_LEN 104

struct reading {
    struct file_header *found;
    const struct kept_text *file;
    uint64_t file_size;
    struct metadata *metadata;
};

static size_t read_file(struct reading *reading, uint64_t offset, char *out, size_t len)
{
    ssize_t count = descriptor_read_at(reading->file->fd, reading->file->start + offset, out, len);

    if (count < 0)
        error_keep_first(&reading->found->failure, error_from_errno());
    return (size_t)MAX_OF(count, 0);
}

static struct slice read_section(struct reading *reading, uint64_t offset, uint64_t size, struct buffer *out)
{
    bool is_sane = size <= MIN_OF(SECTION_MAX, reading->file_size) && offset <= INT64_MAX / 2;
    size_t count = is_sane ? read_file(reading, offset, buffer_reserve(out, size), size) : 0;

    if ((!is_sane || count != size) && !reading->found->loss)
        reading->found->loss = RECORDING_CUT;
    return count ? (struct slice){ out->data, count } : SLICE("");
}

/* `pointer` is an offset and a size. */
static struct slice read_section_at(struct reading *reading, struct slice text, size_t pointer,
                                    struct buffer *out)
{
    return read_section(reading, number_at(text, pointer, 8), number_at(text, pointer + 8, 8), out);
}

static void read_features(struct reading *reading, struct slice header)
{
    CLEANUP(buffer_deinit) struct buffer pointer = { 0 };
    CLEANUP(buffer_deinit) struct buffer content = { 0 };
    uint64_t features = number_at(header, 72, 8), place = reading->found->end, end = place;
    char beyond[256];

    reading->found->has_trace = features >> FEATURE_AUXTRACE & 1;
    for (; features; features &= features - 1, place += 16) {
        int feature = __builtin_ctzll(features);

        struct slice section = read_section(reading, place, 16, &pointer);

        metadata_add_feature(reading->metadata, (uint64_t)feature,
                             read_section_at(reading, section, 0, &content));
        /* If the file is cut, the later sections show that. If not, only this one is damaged. */
        if (feature == FEATURE_TRACING_DATA && features & (features - 1) && reading->found->loss) {
            reading->found->loss = NULL;
            continue;
        }
        end = MAX_OF(end, (number_at(section, 0, 8) + number_at(section, 8, 8)) & INT64_MAX / 2);
    }

    if (slice_find((struct slice){ beyond, read_file(reading, end, beyond, sizeof(beyond)) }, "PERFILE2"))
        reading->found->loss = RECORDING_JOINED;
}

static struct error *read_header(struct reading *reading)
{
    CLEANUP(buffer_deinit) struct buffer header_bytes = { 0 };
    CLEANUP(buffer_deinit) struct buffer attr_bytes = { 0 };
    CLEANUP(buffer_deinit) struct buffer ids = { 0 };
    struct slice header = read_section(reading, 0, FILE_HEADER_LEN, &header_bytes);
    struct bytes attrs = { read_section_at(reading, header, 24, &attr_bytes) };
    uint64_t attr_size = number_at(header, 16, 8), data_size = number_at(header, 48, 8);

    while (attr_size > 16 && attrs.rest.len >= attr_size && !reading->found->loss) {
        struct slice attr = bytes_take(&attrs, 1, attr_size);

        metadata_add_attr(reading->metadata, slice_head(attr, attr.len - 16),
                          read_section_at(reading, attr, attr.len - 16, &ids));
    }
    if (reading->found->loss && reading->found->failure)
        return error_create(reading->found->failure->kind, "%s", reading->found->failure->message);
    if (reading->found->loss || !reading->metadata->attrs.len)
        return error_create(ERROR_FAILED, "the header of this perf.data is cut or corrupt");
    reading->found->start = number_at(header, 40, 8) & INT64_MAX / 2;
    reading->found->end = data_size ? reading->found->start + (data_size & INT64_MAX / 2) : INT64_MAX;
    reading->found->has_parts = number_at(header, 72, 8) >> FEATURE_FOLDER & 1;
    if (data_size)
        read_features(reading, header);
    else
        reading->found->loss = "perf record did not finish the recording; its whole samples count";
    return NULL;
}

struct error *file_header_read(struct file_header *header, const struct kept_text *file, uint64_t file_size,
                               struct metadata *metadata)
{
    return read_header(&(struct reading){ header, file, file_size, metadata });
}
