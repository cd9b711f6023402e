#include "formats/jfr/chunk.h"

#include "base/bytes.h"

#define MAGIC SLICE("FLR\0")
#define PROBE_LEN MIB
#define STREAM_STEP THRESHOLD(MIB, 100)
/* No file is this large, and offsets below it cannot overflow. */
#define LEN_MAX ((uint64_t)1 << 60)

struct splitter {
    struct input *input;
    uint64_t offset; /* of the next chunk */
    uint64_t recording_start;
};

struct header {
    char bytes[JFR_HEADER_LEN];
    size_t len;
};

bool jfr_recognise(struct source *bytes)
{
    return slice_equal(slice_head(source_peek(bytes, MAGIC.len), MAGIC.len), MAGIC);
}

struct error *jfr_chunks_open(struct input *input, const char *path, const struct read_options *options,
                              void **context)
{
    struct splitter *splitter = memory_new(struct splitter);

    splitter->input = input;
    *context = splitter;
    return jfr_recognise(input->text) ? NULL : error_create(ERROR_NO_PROFILE, "it is not a JFR recording");
}

void jfr_chunks_close(void *context)
{
    free(context);
}

uint64_t jfr_chunks_position(const void *context)
{
    return ((const struct splitter *)context)->offset;
}

void jfr_chunk_deinit(struct jfr_chunk *chunk)
{
    mapped_vector_deinit(&chunk->held);
}

static uint64_t big_endian(const struct header *header, size_t offset, size_t size)
{
    return __builtin_bswap64(number_at((struct slice){ header->bytes, header->len }, offset, size)) >>
           (64 - 8 * size);
}

static struct error *read_header(struct splitter *splitter, struct header *header)
{
    header->len = sizeof(header->bytes);
    if (splitter->input->is_seekable)
        return input_read_at(splitter->input, splitter->offset, header->bytes, &header->len);
    header->len = source_read(splitter->input->text, header->bytes, header->len);
    return NULL;
}

/* Returns why the chunk cannot be read, in words that "at offset N" can follow; or NULL. */
static const char *parse_header(const struct header *header, struct jfr_chunk *chunk)
{
    uint64_t version = big_endian(header, 4, 2);

    chunk->len = big_endian(header, 8, 8);
    chunk->constants_place = big_endian(header, 16, 8);
    chunk->metadata_place = big_endian(header, 24, 8);
    chunk->clock =
        (struct jfr_clock){ big_endian(header, 32, 8), big_endian(header, 48, 8), big_endian(header, 56, 8) };
    if (memcmp(header->bytes, MAGIC.data, MIN_OF(header->len, MAGIC.len)) != 0)
        return "a chunk should start, but none does,";
    if (header->len < JFR_HEADER_LEN)
        return "it is cut short in the header";
    if (!version)
        return "only JDK Mission Control reads the format of Oracle's JDK 7 and 8, which the chunk has";
    if (version > 2)
        return "foldstack reads versions 1 and 2 of JFR, and not that of the chunk";
    if (!chunk->constants_place || !chunk->metadata_place)
        return "the recording was not stopped or dumped, so no stacks were written for the chunk";
    if (chunk->len > LEN_MAX || MIN_OF(chunk->constants_place, chunk->metadata_place) < JFR_HEADER_LEN ||
        MAX_OF(chunk->constants_place, chunk->metadata_place) >= chunk->len || !chunk->clock.ticks_per_second)
        return "corrupt header";
    return NULL;
}

/* How much of the chunk its file has. An error is reported when the chunk is read. */
static uint64_t len_in_file(const struct jfr_chunk *chunk)
{
    uint64_t least = JFR_HEADER_LEN, most = chunk->len;

    for (uint64_t tried = most; least < most; tried = most - (most - least) / 2) {
        char last;
        size_t count = 1;

        error_destroy(input_read_at(chunk->file, chunk->offset + tried - 1, &last, &count));
        if (count)
            least = tried;
        else
            most = tried - 1;
    }
    return least;
}

/* Memory grows as the bytes arrive, whatever length the header claims. Of a chunk past the limit, it reads
 * just enough to see that the stream goes on. */
static uint64_t hold(struct jfr_chunk *chunk, struct source *stream)
{
    uint64_t len = chunk->len > JFR_HELD_LIMIT ? PROBE_LEN : chunk->len;

    chunk->held.len = JFR_HEADER_LEN;
    for (size_t count = 1; count && chunk->held.len < len; chunk->held.len += count) {
        count = MIN_OF(len - chunk->held.len, STREAM_STEP);
        mapped_vector_reserve(&chunk->held, chunk->held.len + count);
        count = source_read(stream, chunk->held.items + chunk->held.len, count);
    }
    return chunk->held.len;
}

/* A broken stream is the cause of whatever else is wrong. Returns false. */
static bool stop(struct splitter *splitter, struct error **verdict, const char *problem, const char *effect)
{
    struct error *cause = source_take_error(splitter->input->text);

    if (cause || problem)
        error_keep_first(verdict, error_create(cause ? cause->kind : ERROR_FAILED, "%s at offset %llu%s",
                                               cause ? cause->message : problem,
                                               (unsigned long long)splitter->offset, effect));
    error_destroy(cause);
    return false;
}

static bool continues_with_chunk(struct splitter *splitter)
{
    struct header next;

    if (!splitter->input->is_seekable)
        return jfr_recognise(splitter->input->text);
    error_destroy(read_header(splitter, &next));
    return next.len >= MAGIC.len && !memcmp(next.bytes, MAGIC.data, MAGIC.len);
}

bool jfr_chunks_next(void *context, size_t size, struct buffer *text, struct outcome *outcome)
{
    static const char effect[] = "; only the whole samples before that count";
    struct splitter *splitter = context;
    struct jfr_chunk chunk = { splitter->offset };
    struct header header;

    outcome->refusal = read_header(splitter, &header);
    if (outcome->refusal || !header.len)
        return stop(splitter, &outcome->loss, NULL, effect);

    const char *problem = parse_header(&header, &chunk);
    if (problem)
        return chunk.offset ? stop(splitter, &outcome->loss, problem, effect)
                            : stop(splitter, &outcome->refusal, problem, "");
    if (splitter->input->is_seekable)
        chunk.file = splitter->input;
    if (!chunk.offset)
        splitter->recording_start = chunk.clock.start_time;
    chunk.recording_start = splitter->recording_start;

    uint64_t len = chunk.file ? len_in_file(&chunk) : hold(&chunk, splitter->input->text);
    if (!chunk.file && chunk.len > JFR_HELD_LIMIT && len == PROBE_LEN) {
        jfr_chunk_deinit(&chunk);
        return stop(splitter, &outcome->refusal, "a chunk passes the limit of 2 GiB for streams",
                    "; unpack or save it to a file");
    }
    chunk.is_cut = len < chunk.len;
    chunk.len = len;
    splitter->offset += len;
    buffer_append(text, (struct slice){ (const char *)&chunk, sizeof(chunk) });
    if (chunk.is_cut)
        return stop(splitter, &outcome->loss, "it is cut short", effect);

    /* This byte is 0 once the JVM has closed the chunk. Until then the header tells of its last flush. */
    if (big_endian(&header, 64, 1)) {
        stop(splitter, &outcome->loss, "it was still being written", effect);
        return continues_with_chunk(splitter);
    }
    return true;
}
