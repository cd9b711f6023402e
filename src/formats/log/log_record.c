#include "formats/log/log_record.h"

#include <jansson.h>

/* What marks a record stands this near the start of its line. */
#define MARK_COLUMNS 256
/* Jansson needs many times the size of its text. A record is a few fields, however long its message is. */
#define JSON_FIELDS_MAX 4096

void log_decoder_deinit(struct log_decoder *decoder)
{
    buffer_deinit(&decoder->pieces[0]);
    buffer_deinit(&decoder->pieces[1]);
    buffer_deinit(&decoder->joined);
    buffer_deinit(&decoder->prefix);
    buffer_deinit(&decoder->unescaped);
}

bool log_keeps_line_ends(struct slice head)
{
    const char *key = slice_find(head, "\"log\":");
    struct slice rest = key ? slice_between(key, slice_end(head)) : SLICE("");

    return slice_find(rest, "\\n\",") || slice_find(rest, "\\n\"}");
}

bool log_is_record(struct slice line)
{
    struct slice rest = slice_head(line, MARK_COLUMNS / 2);

    while (rest.len) {
        if (is_digit(slice_last(slice_take_until(&rest, ':'))) && rest.len > 3 && is_digit(rest.data[0]) &&
            is_digit(rest.data[1]) && rest.data[2] == ':' && is_digit(rest.data[3]))
            return true;
    }
    return slice_starts_with(line, "{\"");
}

/* Adds a piece to its stream's line. After the last piece, sets `line` to the whole. */
static bool join(struct log_decoder *decoder, bool is_error, struct slice prefix, struct slice piece,
                 bool is_last, struct slice *line)
{
    struct buffer *pieces = &decoder->pieces[is_error];

    if (!pieces->len)
        buffer_append(pieces, prefix);
    buffer_append(pieces, piece);
    if (!is_last)
        return false;

    struct buffer spare = decoder->joined;
    decoder->joined = *pieces;
    *pieces = spare;
    pieces->len = 0;
    *line = buffer_slice(&decoder->joined);
    return true;
}

/* Kubernetes writes `TIME stdout P piece`, and F for the last piece. The letter is dropped. */
static bool decode_cri(struct log_decoder *decoder, struct slice *line)
{
    const char *stream = slice_find(slice_head(*line, MARK_COLUMNS), " std");

    if (!stream || !log_is_record(slice_between(line->data, stream)))
        return true;

    struct slice rest = slice_between(stream, slice_end(*line));
    bool is_error = slice_cut_prefix(&rest, " stderr ");
    if (!is_error && !slice_cut_prefix(&rest, " stdout "))
        return true;

    struct slice prefix = slice_between(line->data, rest.data), tag = slice_take_until(&rest, ' ');
    if (!slice_is(tag, "P") && !slice_is(tag, "F"))
        return true;
    return join(decoder, is_error, prefix, rest, slice_is(tag, "F"), line);
}

static struct slice string_of(const json_t *value)
{
    return json_is_string(value) ? (struct slice){ json_string_value(value), json_string_length(value) }
                                 : SLICE("");
}

static const json_t *find_message(const json_t *record)
{
    static const char *const keys[] = { "log",         "message",  "MESSAGE", "Message",       "msg",
                                        "textPayload", "@message", "@m",      "short_message", "body",
                                        "line",        "text",     "_raw" };

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        if (json_is_string(json_object_get(record, keys[i])))
            return json_object_get(record, keys[i]);
    }
    return NULL;
}

static void append_writer(struct buffer *out, const json_t *record)
{
    static const char *const keys[] = { "stream",         "host",         "hostname",     "_HOSTNAME",
                                        "_PID",           "pod",          "pod_name",     "container",
                                        "container_name", "container_id", "CONTAINER_ID", "logStreamName" };

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        struct slice value = slice_head(string_of(json_object_get(record, keys[i])), MARK_COLUMNS);

        buffer_append(out, slice_take_until(&value, '\n'));
        buffer_append_byte(out, ' ');
    }
}

static bool has_few_fields(struct slice json)
{
    size_t fields = 0;
    bool is_in_string = false;

    for (size_t i = 0; json.len > JSON_FIELDS_MAX && i < json.len; i++) {
        is_in_string ^= json.data[i] == '"';
        fields += !is_in_string && json.data[i] == ',';
        i += json.data[i] == '\\';
    }
    return fields <= JSON_FIELDS_MAX;
}

/* A JSON object that ends the line, or the quoted message of logfmt. Sets `start` to where it is. */
static json_t *load_quoted(struct slice line, const char **start)
{
    struct slice head = slice_head(line, MARK_COLUMNS);

    if (slice_last(slice_trim_end(line)) == '}' && (*start = slice_find(head, "{\""))) {
        struct slice json = slice_between(*start, slice_end(line));

        return has_few_fields(json) ? json_loadb(json.data, json.len, JSON_ALLOW_NUL, NULL) : NULL;
    }
    if (!(*start = slice_find(head, "msg=\"")))
        return NULL;

    struct slice quoted = slice_between(*start + strlen("msg="), slice_end(line));
    return json_loadb(quoted.data, quoted.len, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
}

static bool decode_quoted(struct log_decoder *decoder, struct slice *line)
{
    const char *start;
    json_t *record = load_quoted(*line, &start);

    if (!record)
        return true;

    const json_t *value = json_is_string(record) ? record : find_message(record);
    bool is_whole = true;

    if (value) {
        struct buffer *prefix = &decoder->prefix;
        struct slice message = string_of(value);
        bool is_error = slice_is(string_of(json_object_get(record, "stream")), "stderr");
        bool is_last = slice_cut_suffix(&message, "\n") || !decoder->keeps_line_ends ||
                       value != json_object_get(record, "log");

        prefix->len = 0;
        buffer_append(prefix, slice_between(line->data, start));
        append_writer(prefix, record);
        is_whole = join(decoder, is_error, buffer_slice(prefix), message, is_last, line);
    }
    json_decref(record);
    return is_whole;
}

/* syslog writes a tab and a line end in octal. */
static struct slice unescape(struct buffer *out, struct slice line)
{
    if (!slice_find(line, "#01"))
        return line;
    for (out->len = 0; line.len;) {
        if (slice_cut_prefix(&line, "#011")) {
            buffer_append_byte(out, '\t');
        } else if (slice_cut_prefix(&line, "#012")) {
            buffer_append_byte(out, '\n');
        } else {
            buffer_append_byte(out, line.data[0]);
            line = slice_skip(line, 1);
        }
    }
    return buffer_slice(out);
}

bool log_decode(struct log_decoder *decoder, struct slice line, struct slice *lines)
{
    slice_cut_suffix(&line, "\r");
    if (!decode_cri(decoder, &line) || !decode_quoted(decoder, &line))
        return false;
    *lines = unescape(&decoder->unescaped, line);
    return true;
}
