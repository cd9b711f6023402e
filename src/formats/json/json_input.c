#include "formats/json/json_input.h"

#include "formats/line_cursor.h"

/* Enough for the white space before a document's first key, and for an excerpt of a line. */
#define OPENING_LEN 256

bool json_input_starts_document(struct slice text)
{
    text = slice_head(text, OPENING_LEN);
    if (slice_cut_prefix(&text, "["))
        text = slice_trim_start(text);
    else if (slice_first(text) != '{')
        return false;
    /* The text may be cut here. */
    return !text.len || (slice_cut_prefix(&text, "{") &&
                         (!slice_trim_start(text).len || slice_first(slice_trim_start(text)) == '"'));
}

static void pass_line(struct json_stream *stream)
{
    for (uint64_t line = stream->line; stream->line == line && stream->at < stream->end;) {
        const char *line_end = slice_find_byte(slice_between(stream->at, stream->end), '\n');

        stream->at = line_end ? line_end : stream->end;
        json_stream_ahead(stream, 1);
    }
}

static bool find_document(struct json_stream *stream, struct outcome *outcome)
{
    for (struct slice text; (text = slice_head(json_stream_ahead(stream, OPENING_LEN), OPENING_LEN)).len;) {
        if (json_input_starts_document(text))
            return true;
        if (slice_cut_prefix(&text, "\xef\xbb\xbf")) {
            stream->at = text.data;
            continue;
        }
        outcome_warn(outcome, stream->line, NOT_UNDERSTOOD, take_line(&text));
        pass_line(stream);
    }
    return false;
}

static void tell_fault(struct json_stream *stream, struct outcome *outcome)
{
    struct error *cause = stream->fault == JSON_CUT ? source_take_error(stream->source) : NULL;
    bool is_loss = stream->fault != JSON_REFUSED && outcome->events.events.len;
    const char *effect = is_loss ? "; only the whole samples before that count" : "";
    struct error *error;

    if (!is_loss && stream->fault != JSON_REFUSED)
        effect = ", before any sample is whole";
    error = error_create(cause ? cause->kind : ERROR_FAILED, "%s%s%s%s", cause ? cause->message : "",
                         cause ? ", so the " : "", stream->error->message, effect);
    error->line = stream->error->line;
    error_keep_first(is_loss ? &outcome->loss : &outcome->refusal, error);
    error_destroy(cause);
}

void json_input_read(struct collector *collector, struct input *input, const struct format *format,
                     bool (*read_document)(struct json_input *input))
{
    struct json_input json = { collector, .start_time = TIME_UNKNOWN };
    struct json_stream *stream = &json.stream;
    struct outcome *outcome = &collector->outcome;
    bool has_own_document = false;

    json_stream_init(stream, input->text, SLICE(""));
    stream->on_read = collector->pause.call;
    stream->context = collector->pause.context;
    while (!outcome->refusal && find_document(stream, outcome)) {
        char opening[OPENING_LEN];
        struct slice text = slice_head(slice_between(stream->at, stream->end), sizeof(opening));

        text.data = memcpy(opening, text.data, text.len);
        json.offset = json_stream_offset(stream);
        json.line = stream->line;
        if (read_document(&json))
            has_own_document = true;
        else if (!stream->fault)
            outcome_warn(outcome, json.line, "JSON of another kind is left out", take_line(&text));
    }
    outcome->lines = stream->line;
    if (stream->fault)
        tell_fault(stream, outcome);
    else if (!has_own_document)
        error_keep_first(&outcome->refusal, error_create(ERROR_NO_PROFILE, "it is not %s", format->title));
    json_stream_deinit(stream);
}
