#include "formats/jstack/spring_dump.h"

#include "formats/json/json_input.h"
#include "formats/jstack/jstack_thread.h"

struct dump {
    struct json_stream *stream;
    struct jstack_thread thread;
    struct buffer name, parts[3];
    struct buffer frames; /* of the thread, one after another, as jstack prints them */
    id_vector frame_lens;
    bool has_threads;
};

static void read_frame(struct dump *dump)
{
    enum {
        CLASS,
        METHOD,
        FILE_NAME,
        LINE,
        IS_NATIVE
    };
    static const struct slice keys[] = { JSON_KEY("className"),    JSON_KEY("methodName"),
                                         JSON_KEY("fileName"),     JSON_KEY("lineNumber"),
                                         JSON_KEY("nativeMethod"), { 0 } };
    const int64_t native_line = -2;
    struct buffer *parts = dump->parts, *out = &dump->frames;
    size_t start = out->len;
    int64_t line = -1;
    bool is_native = false;
    unsigned seen = 0;

    parts[CLASS].len = parts[METHOD].len = parts[FILE_NAME].len = 0;
    json_stream_enter(dump->stream, '{');
    for (int field; (field = json_stream_field(dump->stream, keys, &seen)) != JSON_NO_FIELD;) {
        if (field == LINE)
            json_stream_integer(dump->stream, &line);
        else if (field == IS_NATIVE)
            is_native = json_stream_boolean(dump->stream);
        else
            json_stream_copy_string(dump->stream, &parts[field]);
    }
    buffer_append(out, buffer_slice(&parts[CLASS]));
    buffer_append_string(out, parts[CLASS].len && parts[METHOD].len ? "." : "");
    buffer_append(out, buffer_slice(&parts[METHOD]));
    if (is_native || line == native_line) {
        buffer_append_string(out, "(Native Method)");
    } else if (parts[FILE_NAME].len && line >= 0) {
        buffer_append_byte(out, '(');
        buffer_append(out, buffer_slice(&parts[FILE_NAME]));
        buffer_append_byte(out, ':');
        buffer_append_number(out, (uint64_t)line);
        buffer_append_byte(out, ')');
    } else {
        buffer_append_string(out, "(Unknown Source)");
    }
    vector_push(&dump->frame_lens, (uint32_t)(out->len - start));
}

static void read_stack(struct dump *dump)
{
    for (json_stream_enter(dump->stream, '['); json_stream_next(dump->stream);) {
        read_frame(dump);
        if (dump->frame_lens.len > DEPTH_LIMIT)
            json_stream_fail(dump->stream, JSON_REFUSED, DEPTH_LIMIT_MESSAGE);
        if (dump->frames.len > SAMPLE_LIMIT)
            json_stream_fail(dump->stream, JSON_REFUSED, SAMPLE_LIMIT_MESSAGE);
    }
}

static void read_thread(struct dump *dump)
{
    enum {
        NAME,
        STATE,
        STACK
    };
    static const struct slice keys[] = {
        JSON_KEY("threadName"), JSON_KEY("threadState"), JSON_KEY("stackTrace"), { 0 }
    };
    struct json_stream *stream = dump->stream;
    struct sample sample = sample_at(json_stream_offset(stream), stream->line);
    enum java_state state = JAVA_UNKNOWN;
    unsigned seen = 0;

    dump->name.len = dump->frames.len = dump->frame_lens.len = 0;
    json_stream_enter(stream, '{');
    for (int field; (field = json_stream_field(stream, keys, &seen)) != JSON_NO_FIELD;) {
        if (field == NAME)
            json_stream_copy_string(stream, &dump->name);
        else if (field == STATE)
            state = java_state_parse(json_stream_string(stream));
        else
            read_stack(dump);
    }
    if (stream->fault || !seen)
        return;
    dump->has_threads = true;
    jstack_thread_start(&dump->thread, sample, buffer_slice(&dump->name));
    dump->thread.state = state;
    dump->thread.is_stateless = !(seen & 1U << STATE);

    const char *text = dump->frames.data;
    vector_for_each (len, &dump->frame_lens) {
        vector_push(&dump->thread.frames, (struct slice){ text, *len });
        text += *len;
    }
    jstack_thread_count(&dump->thread);
}

static void read_threads(struct dump *dump)
{
    const struct outcome *outcome = &dump->thread.collector->outcome;

    for (json_stream_enter(dump->stream, '['); json_stream_next(dump->stream);) {
        if (outcome->refusal)
            json_stream_fail(dump->stream, JSON_REFUSED, "%s", outcome->refusal->message);
        read_thread(dump);
    }
}

static bool read_document(struct json_input *input)
{
    static const struct slice keys[] = { JSON_KEY("threads"), { 0 } };
    struct dump dump = { &input->stream, { input->collector } };
    unsigned seen = 0;

    /* Before version 2, Spring Boot wrote only the list. */
    if (json_stream_peek(dump.stream) == '[') {
        read_threads(&dump);
    } else {
        for (json_stream_enter(dump.stream, '{');
             json_stream_field(dump.stream, keys, &seen) != JSON_NO_FIELD;)
            read_threads(&dump);
    }
    jstack_thread_deinit(&dump.thread);
    buffer_deinit(&dump.name);
    for (size_t i = 0; i < ARRAY_LEN(dump.parts); i++)
        buffer_deinit(&dump.parts[i]);
    buffer_deinit(&dump.frames);
    vector_deinit(&dump.frame_lens);
    return dump.has_threads;
}

static void read_input(void *collector, struct input *input)
{
    json_input_read(collector, input, &spring_dump_format, read_document);
}

const struct format spring_dump_format = {
    .name = "jstack",
    .title = "a Java thread dump",
    .event_label = "jstack",
    .empty_hint = "it lists no threads",
    .field_hints = jstack_field_hints,
    .whole = &(const struct whole_reader){ read_input },
};
