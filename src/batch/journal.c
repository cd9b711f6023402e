#include "batch/journal.h"

#include <errno.h>
#include <unistd.h>

#include "base/hash.h"
#include "batch/percent_code.h"
#include "input/input.h"

static void append_text(struct buffer *out, const char *text)
{
    percent_encode(out, slice_from_string(text));
    buffer_append_byte(out, '\t');
}

void journal_append(struct buffer *out, const struct entry *entry)
{
    const uint64_t numbers[] = { entry->base_len,    entry->size,       entry->time, entry->samples,
                                 entry->result_size, entry->is_lasting, entry->event };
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

static void read_line(struct entry_list *list, struct slice line)
{
    struct entry entry = { .status = ENTRY_OK, .group = "" };
    struct slice texts[5];
    uint64_t checksum = 0, numbers[7] = { 0 };

    if (!slice_to_number(slice_take_last_while(&line, is_digit), &checksum) || checksum != hash_slice(line))
        return;
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        texts[i] = slice_take_until(&line, '\t');
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        slice_to_number(slice_take_until(&line, '\t'), &numbers[i]);
    while (entry.status < ENTRY_STATUS_COUNT && !slice_is(texts[2], entry_status_names[entry.status]))
        entry.status++;
    entry.path = entry_list_keep_decoded(list, texts[0]);
    if (entry.status == ENTRY_STATUS_COUNT || numbers[0] > strlen(entry.path) ||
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
    entry.result_size = numbers[4];
    entry.is_lasting = numbers[5];
    entry.event = MIN_OF(numbers[6], ENTRY_EVENT_WANTED);
    vector_push(&list->entries, entry);
}

struct error *journal_read(struct entry_list *list, const char *path)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(input_close) struct input input = { 0 };

    if (access(path, F_OK) && errno == ENOENT)
        return NULL;

    struct error *error = input_open_raw(&input, path);
    while (!error && source_read_line(input.text, &line))
        read_line(list, slice_trim_end(buffer_slice(&line)));
    return input_failure(&input, error, path);
}
