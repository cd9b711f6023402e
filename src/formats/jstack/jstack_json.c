#include "formats/jstack/jstack_json.h"

#include <jansson.h>

struct found_thread {
    json_t *object;
    struct sample sample;
};

typedef VECTOR(struct found_thread) found_vector;

bool jstack_json_recognise(struct slice head)
{
    const char *key = slice_find(head, "\"threadDump\"");

    if (!key || slice_last(slice_trim_end(slice_between(head.data, key))) != '{')
        return false;
    head = slice_trim_start(slice_between(key + strlen("\"threadDump\""), slice_end(head)));
    return slice_cut_prefix(&head, ":") && slice_first(slice_trim_start(head)) == '{';
}

/* Whether the object that starts the text is a thread, going by its first key. */
static bool starts_thread(struct slice text)
{
    text = slice_trim_start(slice_skip(text, 1));
    return slice_starts_with(text, "\"tid\"") || slice_starts_with(text, "\"name\"") ||
           slice_starts_with(text, "\"stack\"") || slice_starts_with(text, "\"carrier\"") ||
           slice_starts_with(text, "\"blockedOn\"") || slice_starts_with(text, "\"monitorsOwned\"");
}

size_t jstack_json_find_boundary(struct slice lines)
{
    for (struct slice rest = lines; rest.len;) {
        struct slice from_here = rest;

        if (slice_is(slice_trim(slice_take_until(&rest, '\n')), "{") && from_here.data != lines.data &&
            starts_thread(slice_trim_start(from_here)))
            return lines.len - from_here.len;
    }
    return 0;
}

static struct slice string_of(const json_t *value)
{
    return json_is_string(value) ? (struct slice){ json_string_value(value), json_string_length(value) }
                                 : SLICE("");
}

static void count_thread(struct jstack_thread *thread, const struct found_thread *found)
{
    const json_t *stack = json_object_get(found->object, "stack");
    const json_t *state = json_object_get(found->object, "state");

    if (!json_is_array(stack))
        return;
    jstack_thread_start(thread, found->sample, string_of(json_object_get(found->object, "name")));
    thread->is_stateless = !state;
    thread->lists_virtual_threads = true;
    thread->state = java_state_parse(string_of(state));
    for (size_t i = 0; i < json_array_size(stack); i++) {
        struct slice frame = string_of(json_array_get(stack, i));

        vector_push(&thread->frames, slice_take_until(&frame, '\n'));
    }
    jstack_thread_count(thread);
}

static void pass(struct line_cursor *cursor, size_t len)
{
    for (size_t i = 0; i < len; i++)
        cursor->lines_passed += cursor->rest.data[i] == '\n';
    cursor->rest = slice_skip(cursor->rest, len);
}

/* Up to the next brace that is in no string, or past the line's end. True at a brace. */
static bool seek_brace(struct line_cursor *cursor, int64_t *opened)
{
    const char *text = cursor->rest.data;
    bool is_in_string = false;
    size_t len = 0;

    for (; text[len] != '\n' && (is_in_string || text[len] != '{'); len++) {
        *opened -= text[len] == '}' && !is_in_string;
        if (text[len] == '"')
            is_in_string = !is_in_string;
        else if (text[len] == '\\' && text[len + 1] != '\n')
            len++;
    }
    pass(cursor, len + (text[len] == '\n'));
    return text[len] == '{';
}

/* Jansson needs many times the size of its text, so it gets no more values than any allowed stack has. */
#define VALUES_MAX ((size_t)2 * DEPTH_LIMIT)

static size_t len_within_values_max(struct slice text)
{
    size_t len = 0, commas = 0, depth = 0;

    for (bool is_in_string = false; len < text.len && commas < VALUES_MAX; len++) {
        char c = text.data[len];

        is_in_string ^= c == '"';
        len += c == '\\';
        if (is_in_string)
            continue;
        commas += c == ',';
        depth += c == '{';
        if (c == '}' && !--depth)
            break;
    }
    return commas == VALUES_MAX ? len : text.len;
}

static json_t *load_object(struct slice text, json_error_t *error, bool *has_too_many_values)
{
    const size_t flags = JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, longest_character = 4;
    /* Nearly every thread is too short to need the count. */
    json_t *object = json_loadb(text.data, MIN_OF(text.len, VALUES_MAX), flags, error);

    if (object || text.len <= VALUES_MAX || (size_t)error->position + longest_character < VALUES_MAX)
        return object;

    size_t len = len_within_values_max(text);
    object = json_loadb(text.data, len, flags, error);
    *has_too_many_values = !object && len < text.len && (size_t)error->position >= len;
    return object;
}

/* False if the chunk ends within the object. `limit` is the next boundary, once that is known. */
static bool decode_thread(struct line_cursor *cursor, const char **limit, struct outcome *outcome,
                          found_vector *found)
{
    struct sample sample = line_cursor_sample(cursor);
    json_error_t error;

    if (*limit <= cursor->rest.data) {
        size_t len = jstack_json_find_boundary(cursor->rest);

        *limit = cursor->rest.data + (len ? len : cursor->rest.len);
    }

    struct slice text = slice_head(slice_between(cursor->rest.data, *limit), SAMPLE_LIMIT);
    bool is_too_deep = false;
    json_t *object = load_object(text, &error, &is_too_deep);
    size_t used = (size_t)MAX_OF(error.position, 1);
    if (object) {
        vector_push(found, (struct found_thread){ object, sample });
    } else if (is_too_deep) {
        outcome_refuse(outcome, sample.line, DEPTH_LIMIT_MESSAGE);
    } else if (used >= SAMPLE_LIMIT) {
        outcome_refuse(outcome, sample.line, SAMPLE_LIMIT_MESSAGE);
    } else if (cursor->chunk->end == CHUNK_OPEN && !slice_trim(slice_skip(cursor->rest, used)).len) {
        return false;
    } else {
        outcome_lose(outcome, sample.line, "a thread's JSON is cut or damaged, so that thread is dropped");
    }
    /* The last line end is left for seek_brace(). */
    pass(cursor, MIN_OF(used, text.len - 1));
    return true;
}

bool jstack_json_read(struct jstack_thread *thread, struct line_cursor *cursor, const char **limit)
{
    struct outcome *outcome = &thread->collector->outcome;
    found_vector found = { 0 };
    int64_t opened = 0;
    bool is_whole = true;

    while (is_whole && !outcome->refusal && seek_brace(cursor, &opened)) {
        /* The first key may lie beyond an open chunk, and so may the one that shows a boundary. */
        if (cursor->chunk->end == CHUNK_OPEN && !slice_trim_start(slice_skip(cursor->rest, 1)).len) {
            is_whole = false;
        } else if (starts_thread(cursor->rest)) {
            is_whole = decode_thread(cursor, limit, outcome, &found);
        } else {
            opened++;
            pass(cursor, 1);
        }
    }
    vector_for_each (entry, &found) {
        if (is_whole)
            count_thread(thread, entry);
        json_decref(entry->object);
    }
    vector_deinit(&found);
    outcome->unclosed_braces += is_whole ? opened : 0;
    return is_whole;
}
