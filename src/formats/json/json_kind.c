#include "formats/json/json_kind.h"

#include "formats/json/json_input.h"
#include "formats/line_cursor.h"

/* A document starts this early, even below a prompt and the headers of an HTTP response. */
#define OPENING_LEN (4 * KIB)
#define PATH_DEPTH_MAX 6

/* A path is written as in jq. */
static const struct {
    const char *path;
    enum json_kind kind;
} signs[] = {
    { ".nodes[].callFrame", JSON_CPUPROFILE },
    { ".timeDeltas", JSON_CPUPROFILE },
    { ".shared.frames", JSON_SPEEDSCOPE },
    { ".profiles[].events[].at", JSON_SPEEDSCOPE },
    { ".profiles[].samples[][]", JSON_SPEEDSCOPE },
    { ".profiles[].weights", JSON_SPEEDSCOPE },
    { ".profiles[].endValue", JSON_SPEEDSCOPE },
    { ".threads[].threadState", JSON_SPRING_DUMP },
    { ".threads[].stackTrace[].methodName", JSON_SPRING_DUMP },
    { "[].threadState", JSON_SPRING_DUMP },
    { "[].stackTrace[].nativeMethod", JSON_SPRING_DUMP },
    { ".traceEvents", JSON_CHROME_TRACE },
    { ".metadata.dataOrigin", JSON_CHROME_TRACE },
    { "[].ph", JSON_CHROME_TRACE },
    { ".head.hitCount", JSON_OLD_CPUPROFILE },
    { ".head.functionName", JSON_OLD_CPUPROFILE },
    { ".head.selfSize", JSON_HEAP_PROFILE },
    { ".snapshot.meta.node_fields", JSON_HEAP_SNAPSHOT },
    { ".code[].tm", JSON_V8_TICKS },
    { ".ticks[].vm", JSON_V8_TICKS },
    { ".meta.preprocessedProfileVersion", JSON_FIREFOX },
    { ".meta.stackwalk", JSON_FIREFOX },
    { ".threads[].stackTable", JSON_FIREFOX },
    { ".allocations.sites", JSON_FIREFOX },
    { ".recording.discontinuities", JSON_SAFARI },
    { ".missed_samples", JSON_STACKPROF },
    { ".root_frame", JSON_PYINSTRUMENT },
    { ".rts_arguments", JSON_GHC },
    /* The JDK's own dump, which is read as text. This only ends the search early. */
    { ".threadDump.threadContainers", JSON_UNKNOWN },
};

#define THROUGH_SPEEDSCOPE "open it in speedscope, and give foldstack the file that Export saves"
#define RECORD_CPU_PROFILE "record with node --cpu-prof"

static const struct {
    const char *title, *step;
} unread[JSON_KIND_COUNT] = {
    [JSON_CHROME_TRACE] = { "a Chrome trace", THROUGH_SPEEDSCOPE },
    [JSON_OLD_CPUPROFILE] = { "a .cpuprofile of the old, nested kind", THROUGH_SPEEDSCOPE },
    [JSON_HEAP_PROFILE] = { "a V8 heap profile", THROUGH_SPEEDSCOPE },
    [JSON_HEAP_SNAPSHOT] = { "a V8 heap snapshot", "it has objects and no samples, so " RECORD_CPU_PROFILE },
    [JSON_V8_TICKS] = { "the JSON of node --prof-process", RECORD_CPU_PROFILE },
    [JSON_FIREFOX] = { "a profile of Firefox or samply", "record with perf record -g" },
    [JSON_SAFARI] = { "a Safari timeline", THROUGH_SPEEDSCOPE },
    [JSON_STACKPROF] = { "the JSON of stackprof", THROUGH_SPEEDSCOPE },
    [JSON_PYINSTRUMENT] = { "the JSON of pyinstrument", "record with pyinstrument -r speedscope" },
    [JSON_GHC] = { "the JSON of GHC's profiler", THROUGH_SPEEDSCOPE },
};

bool json_kind_is_unread(enum json_kind kind, const char **title, const char **step)
{
    *title = unread[kind].title;
    *step = unread[kind].step;
    return *title;
}

static bool is_sign(struct slice path, enum json_kind *kind)
{
    /* The DevTools protocol wraps a profile in these. */
    slice_cut_prefix(&path, ".result");
    slice_cut_prefix(&path, ".profile.");
    slice_cut_prefix(&path, ".");
    for (size_t i = 0; i < ARRAY_LEN(signs); i++) {
        if (slice_is(path, signs[i].path + (signs[i].path[0] == '.'))) {
            *kind = signs[i].kind;
            return true;
        }
    }
    return false;
}

/* Goes through the document until a path shows its kind. `path` is left as that of the last value. */
static bool find_sign(struct json_stream *stream, struct buffer *path, enum json_kind *kind)
{
    size_t lens[PATH_DEPTH_MAX];

    for (;;) {
        char first = json_stream_peek(stream);

        if ((first == '[' || first == '{') && stream->depth < PATH_DEPTH_MAX) {
            lens[stream->depth] = path->len;
            json_stream_enter(stream, first);
        } else {
            json_stream_skip(stream);
        }

        bool is_first;
        do {
            if (!stream->depth || stream->fault)
                return false;
            is_first = stream->is_at_first;
        } while (!json_stream_next(stream));

        bool is_in_array = stream->closers[stream->depth - 1] == ']';
        path->len = lens[stream->depth - 1];
        buffer_append_string(path, is_in_array ? "[]" : ".");
        if (!is_in_array)
            buffer_append(path, json_stream_key(stream));
        if ((is_first || !is_in_array) && is_sign(buffer_slice(path), kind))
            return true;
    }
}

static struct slice find_document(struct slice head)
{
    for (struct slice rest = slice_head(head, OPENING_LEN); rest.len;) {
        struct slice line = slice_trim_start(take_line(&rest));
        struct slice text = slice_between(line.data, slice_end(head));

        if (line.len && json_input_starts_document(text))
            return text;
    }
    return SLICE("");
}

enum json_kind json_kind_of(struct slice head)
{
    struct slice text = find_document(head);

    if (!text.len)
        return JSON_UNKNOWN;

    CLEANUP(json_stream_deinit) struct json_stream stream;
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    enum json_kind kind = JSON_UNKNOWN;

    json_stream_init(&stream, NULL, text);
    if (find_sign(&stream, &path, &kind))
        return kind;
    /* A profile that lists its samples first may fill the head with them. */
    if (stream.fault == JSON_CUT && head.len >= INPUT_HEAD_LEN &&
        slice_ends_with(buffer_slice(&path), ".samples[]"))
        return JSON_CPUPROFILE;
    return JSON_UNKNOWN;
}
