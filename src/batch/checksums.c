#include "batch/checksums.h"

#include <inttypes.h>

#include "base/hash.h"
#include "input/input.h"

#define CHECKSUMS ".state/checksums.tsv"
#define READ_STEP (64 * KIB)

static const char *const own_files[] = { STATE_LEDGER, STATE_CATALOGUE, STATE_CATALOGUE_COPY };

struct checksum {
    uint64_t size, hash;
};

/* The ledger, the catalogue with its copy, and then the outputs. NULL after the last. */
static const char *name_at(const string_vector *outputs, size_t index)
{
    if (index < ARRAY_LEN(own_files))
        return own_files[index];
    index -= ARRAY_LEN(own_files);
    return index < outputs->len ? outputs->items[index] : NULL;
}

static struct error *compute(const char *path, struct checksum *sum)
{
    CLEANUP(input_close) struct input input;
    struct error *error = input_open_raw(&input, path);
    char block[READ_STEP];
    XXH3_state_t hasher;

    *sum = (struct checksum){ 0 };
    XXH3_64bits_reset(&hasher);
    for (size_t len; !error && (len = source_read(input.text, block, sizeof(block)));) {
        XXH3_64bits_update(&hasher, block, len);
        sum->size += len;
    }
    sum->hash = XXH3_64bits_digest(&hasher);
    return input_failure(&input, error, path);
}

struct error *checksums_write(struct state *state, const string_vector *outputs)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    const char *name;

    for (size_t i = 0; (name = name_at(outputs, i)); i++) {
        struct checksum sum;
        struct error *error = compute(state_path(state, name, &path), &sum);

        if (error)
            return error;
        buffer_printf(&text, "%" PRIu64 "\t%" PRIu64 "\t%s\n", sum.size, sum.hash, name);
    }
    return state_replace_file(state, CHECKSUMS, buffer_slice(&text));
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

static bool is_unchanged(const char *path, struct checksum recorded, struct timespec recorded_at)
{
    struct stat status;
    struct checksum sum;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (uint64_t)status.st_size != recorded.size)
        return false;
    /* The inode's change time is used because, unlike the modification time, it cannot be set back. */
    if (is_before(status.st_ctim, recorded_at))
        return true;

    struct error *error = compute(path, &sum);
    bool is_same = !error && sum.hash == recorded.hash;
    error_destroy(error);
    return is_same;
}

bool checksums_hold(const struct state *state, const string_vector *outputs)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(input_close) struct input input;
    struct error *error = input_open_raw(&input, state_path(state, CHECKSUMS, &path));
    struct stat record;
    bool holds = !error && !stat(path.data, &record);
    const char *name;

    error_destroy(error);
    for (size_t i = 0; holds && (name = name_at(outputs, i)); i++) {
        if (!source_read_line(input.text, &line))
            return false;

        struct slice rest = slice_trim_end(buffer_slice(&line));
        struct checksum sum = { 0 };
        holds = slice_to_number(slice_take_until(&rest, '\t'), &sum.size) &&
                slice_to_number(slice_take_until(&rest, '\t'), &sum.hash) && slice_is(rest, name) &&
                is_unchanged(state_path(state, name, &path), sum, record.st_mtim);
    }
    return holds;
}
