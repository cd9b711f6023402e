#include "store/entry.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "store/percent_code.h"

const char *const entry_status_names[] = { "", "ok", "partial", "failed", "skipped" };

enum entry_status entry_status_named(struct slice name)
{
    enum entry_status status = ENTRY_STATUS_COUNT - 1;

    while (status != ENTRY_UNREAD && !slice_is(name, entry_status_names[status]))
        status--;
    return status;
}

void entry_list_deinit(struct entry_list *list)
{
    vector_deinit(&list->entries);
    arena_deinit(&list->strings);
    vector_for_each (block, &list->blocks)
        free(*block);
    vector_deinit(&list->blocks);
}

void *entry_list_allocate(struct entry_list *list, size_t size)
{
    vector_push(&list->blocks, memory_zeroed(1, size));
    return *vector_last(&list->blocks);
}

const char *entry_list_keep(struct entry_list *list, const char *text)
{
    return *text ? arena_copy(&list->strings, slice_from_string(text)).data : "";
}

const char *entry_list_keep_decoded(struct entry_list *list, struct slice encoded)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    percent_decode(&text, encoded);
    return entry_list_keep(list, buffer_string(&text));
}

struct entry *entry_list_add(struct entry_list *list, struct slice path, size_t base_len)
{
    vector_push(&list->entries,
                (struct entry){ arena_copy(&list->strings, path).data, base_len, .format = "", .message = "",
                                .units = "", .options = "", .keys = "", .group = "" });
    return vector_last(&list->entries);
}

static int compare_paths(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = strcmp(a->path, b->path);

    return order ? order : ORDER_OF(a->base_len, b->base_len);
}

const char *entry_list_sort(struct entry_list *list)
{
    const char *repeated = NULL;
    size_t kept = 0;

    vector_sort(&list->entries, compare_paths);
    vector_for_each (entry, &list->entries) {
        if (kept && !strcmp(entry->path, list->entries.items[kept - 1].path))
            repeated = entry->path;
        else
            list->entries.items[kept++] = *entry;
    }
    list->entries.len = kept;
    return repeated;
}

void entry_conclude(struct entry_list *list, struct entry *entry, enum entry_status status,
                    const char *message)
{
    entry->status = status;
    entry->message = entry_list_keep(list, message);
}

void entry_describe_loss(struct buffer *out, const struct entry *entry)
{
    if (entry->loss == LOSS_BY_DAMAGE)
        buffer_append_string(out, "its stored stacks are damaged");
    else
        buffer_printf(out, "its stored stacks cannot be read (%s)", strerror(entry->loss));
}

const char *entry_ledger_status(const struct entry *entry)
{
    return entry->loss      ? entry_status_names[ENTRY_FAILED]
           : entry->is_kept ? "kept"
                            : entry_status_names[entry->status];
}

void entry_describe(struct buffer *out, const struct entry *entry)
{
    if (!entry->loss) {
        buffer_append_string(out, entry->message);
        return;
    }
    entry_describe_loss(out, entry);
    buffer_append_string(out, entry->is_kept
                                  ? ", and it has left the archive; restore '.state' from a backup, or "
                                    "drop it with --forget"
                                  : "; run the batch again");
}

static uint64_t time_of(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

void entry_measure(const char *path, const struct stat *status, uint64_t *size, uint64_t *time)
{
    DIR *folder = S_ISDIR(status->st_mode) ? opendir(path) : NULL;
    struct stat inner;

    *size = (uint64_t)status->st_size;
    *time = time_of(status);
    if (!folder)
        return;
    for (struct dirent *file; (file = readdir(folder));) {
        if (!fstatat(dirfd(folder), file->d_name, &inner, 0) && S_ISREG(inner.st_mode)) {
            *size += (uint64_t)inner.st_size;
            *time = MAX_OF(*time, time_of(&inner));
        }
    }
    closedir(folder);
}

void entry_hash(struct slice text, char *digits)
{
    XXH128_hash_t hash = XXH3_128bits(text.data, text.len);

    snprintf(digits, 33, "%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64, (uint64_t)hash.low64);
}
