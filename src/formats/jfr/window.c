#include "formats/jfr/window.h"

/* A window fits the L2 cache. After a jump it is small, as another jump may follow. */
#define WINDOW_LEN THRESHOLD(256 * KIB, 64)
#define WINDOW_LEN_AFTER_JUMP THRESHOLD(2 * KIB, 24)

void jfr_window_start(struct jfr_window *window, const struct jfr_chunk *chunk, struct outcome *outcome)
{
    window->chunk = chunk;
    window->outcome = outcome;
    window->place = 0;
    window->bytes = chunk->file ? SLICE("") : (struct slice){ chunk->held.items, chunk->len };
}

bool jfr_window_lose(struct jfr_window *window, uint64_t place, const char *what)
{
    error_keep_first(&window->outcome->loss,
                     error_create(ERROR_FAILED, "corrupt %s at offset %llu; the rest of that chunk is lost",
                                  what, (unsigned long long)window->chunk->offset + place));
    return false;
}

bool jfr_window_refuse(struct jfr_window *window, uint64_t place, const char *message)
{
    error_keep_first(&window->outcome->refusal,
                     error_create(ERROR_FAILED, "at offset %llu, a %s",
                                  (unsigned long long)window->chunk->offset + place, message));
    return false;
}

bool jfr_window_copy(struct jfr_window *window, uint64_t place, size_t len, struct buffer *out)
{
    const struct jfr_chunk *chunk = window->chunk;
    size_t count = len;

    if (!chunk->file) {
        buffer_append(out, (struct slice){ chunk->held.items + place, len });
        return true;
    }

    struct error *error = input_read_at(chunk->file, chunk->offset + place, buffer_reserve(out, len), &count);
    if (!error && count < len)
        error = error_create(ERROR_FAILED, "it changed while it was read");
    out->len += count;
    error_keep_first(&window->outcome->refusal, error);
    return !error;
}

struct slice jfr_window_move(struct jfr_window *window, uint64_t place, size_t len)
{
    const struct jfr_chunk *chunk = window->chunk;
    size_t usual = place - window->place <= window->bytes.len ? WINDOW_LEN : WINDOW_LEN_AFTER_JUMP;

    if (place >= chunk->len)
        return SLICE("");
    if (place >= window->place && window->place + window->bytes.len == chunk->len)
        return slice_skip(window->bytes, place - window->place);
    window->buffer.len = 0;
    jfr_window_copy(window, place, MIN_OF(MAX_OF(len, usual), chunk->len - place), &window->buffer);
    window->place = place;
    return window->bytes = buffer_slice(&window->buffer);
}
