#include "store/journal.h"

#include <errno.h>
#include <unistd.h>

#include "base/hash.h"
#include "input/input.h"
#include "store/percent_code.h"

static void append_text(struct buffer *out, const char *text)
{
    percent_encode(out, slice_from_string(text));
    buffer_append_byte(out, '\t');
}

void journal_append(struct buffer *out, const struct entry *entry)
{
    const uint64_t numbers[] = {
        entry->base_len,   entry->size, entry->time, entry->samples, entry->parts ? entry->parts->size : 0,
        entry->is_lasting, entry->event
    };
    const char *const texts[] = { entry->path, entry->id, entry_status_names[entry->status], entry->format,
                                  entry->message };
    size_t start = out->len;

    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        append_text(out, texts[i]);
    /* The last two columns are optional. Left out where they are empty, an older journal keeps its digest. */
    for (size_t i = 0; i < ARRAY_LEN(numbers) - (!entry->event && !*entry->units); i++) {
        buffer_append_number(out, numbers[i]);
        buffer_append_byte(out, '\t');
    }
    if (*entry->units)
        append_text(out, entry->units);
    buffer_append_number(out, hash_slice(slice_skip(buffer_slice(out), start)));
    buffer_append_byte(out, '\n');
}

static const struct part *text_part(struct entry_list *list, const char *folder, const char *id,
                                    uint64_t size)
{
    struct pack *pack = entry_list_allocate(list, sizeof(*pack));
    struct part *part = entry_list_allocate(list, sizeof(*part));

    *pack = (struct pack){ folder, .flags = PACK_IS_TEXT, .records_size = size };
    memcpy(pack->name, id, sizeof(pack->name));
    *part = (struct part){ pack, 0, size };
    return part;
}

static void read_line(struct entry_list *list, const char *folder, struct slice line, bool is_pending)
{
    struct entry entry = { .is_pending = is_pending, .options = "", .keys = "", .group = "" };
    struct slice texts[5];
    uint64_t checksum = 0, numbers[7] = { 0 };

    if (!slice_to_number(slice_take_last_while(&line, is_digit), &checksum) || checksum != hash_slice(line))
        return;
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        texts[i] = slice_take_until(&line, '\t');
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        slice_to_number(slice_take_until(&line, '\t'), &numbers[i]);
    entry.status = entry_status_named(texts[2]);
    entry.path = entry_list_keep_decoded(list, texts[0]);
    if (entry.status == ENTRY_UNREAD || (numbers[4] && !texts[1].len) || numbers[0] > strlen(entry.path) ||
        texts[1].len >= sizeof(entry.id) || (texts[1].len && !slice_all(texts[1], is_hex)))
        return;
    memcpy(entry.id, texts[1].data, texts[1].len);
    entry.format = entry_list_keep_decoded(list, texts[3]);
    entry.message = entry_list_keep_decoded(list, texts[4]);
    entry.units = entry_list_keep_decoded(list, slice_take_until(&line, '\t'));
    entry.base_len = numbers[0];
    entry.size = numbers[1];
    entry.time = numbers[2];
    entry.samples = numbers[3];
    entry.parts = numbers[4] ? text_part(list, folder, entry.id, numbers[4]) : NULL;
    entry.is_lasting = numbers[5];
    entry.event = MIN_OF(numbers[6], ENTRY_EVENT_WANTED);
    vector_push(&list->entries, entry);
}

struct error *journal_read(struct entry_list *list, const char *folder, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(input_close) struct input input = { 0 };
    bool is_pending = false;

    buffer_printf(&path, "%s/%s", folder, name);
    if (access(buffer_string(&path), F_OK) && errno == ENOENT)
        return NULL;

    struct error *error = input_open_raw(&input, path.data);
    while (!error && source_read_line(input.text, &line)) {
        struct slice text = slice_trim_end(buffer_slice(&line));

        /* A job added its lines after an empty one, and wrote the whole journal anew at its end. */
        is_pending |= !text.len;
        read_line(list, folder, text, is_pending);
    }
    return input_failure(&input, error, path.data);
}
