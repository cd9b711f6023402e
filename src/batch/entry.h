/* What a batch knows of the files of an archive. */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"

enum entry_status {
    ENTRY_UNREAD,
    ENTRY_OK,
    ENTRY_PARTIAL,
    ENTRY_FAILED,
    ENTRY_SKIPPED,
    ENTRY_STATUS_COUNT,
};

extern const char *const entry_status_names[ENTRY_STATUS_COUNT];

/* What --event-filter has found in a file. The journal holds these numbers. */
enum entry_event {
    ENTRY_EVENT_NONE,  /* there is no filter, or the file names no event */
    ENTRY_EVENT_OTHER, /* it has only other events */
    ENTRY_EVENT_WANTED,
};

/* Strings are never NULL, and belong to the list. */
struct entry {
    const char *path;
    size_t base_len; /* of the archive's folder, at the start of the path; 0 if there is none */
    uint64_t size, time;
    /* The name of its stored result: see cache.h. Empty if the file is not to be read. */
    char id[33];

    enum entry_status status;
    const char *format, *message;
    const char *units; /* of its weights, by event: see units.h */
    enum entry_event event;
    uint64_t samples;
    uint64_t result_size; /* 0 if it has no stacks */
    bool is_lasting;      /* false if the next job must read it again, as after an I/O error */
    const char *group;    /* the folder of its outputs, with a final slash; empty without --group-by */
};

/* Zero is empty. Takes no locks. */
struct entry_list {
    VECTOR(struct entry) entries;
    struct arena strings;
};

void entry_list_deinit(struct entry_list *list);

/* The copy belongs to the list. */
const char *entry_list_keep(struct entry_list *list, const char *text);

/* The same for a text from the state folder, whose %XX codes are decoded. */
const char *entry_list_keep_decoded(struct entry_list *list, struct slice encoded);

/* The result is valid until the next call. */
struct entry *entry_list_add(struct entry_list *list, struct slice path, size_t base_len);

/* Sorts by path, and keeps one entry of each. Returns a path that was there twice, or NULL. */
const char *entry_list_sort(struct entry_list *list);

void entry_conclude(struct entry_list *list, struct entry *entry, enum entry_status status,
                    const char *message);

static inline bool entry_counts(const struct entry *entry)
{
    return entry->status == ENTRY_OK || entry->status == ENTRY_PARTIAL;
}

/* The message of a file that counts starts like this if it only tells of details that the result lacks. */
#define ENTRY_NOTE_PREFIX "note: "

/* Whether --strict does not accept the file. */
static inline bool entry_has_fault(const struct entry *entry)
{
    return entry->status != ENTRY_SKIPPED && *entry->message &&
           !slice_starts_with(slice_from_string(entry->message), ENTRY_NOTE_PREFIX);
}

static inline struct slice entry_relative_path(const struct entry *entry)
{
    return slice_from_string(entry->path + entry->base_len);
}

/* The size and the time of a file, or the total size and latest time of a folder that is one recording. */
void entry_measure(const char *path, const struct stat *status, uint64_t *size, uint64_t *time);

/* Writes a hash of the text to `digits`: 32 hex digits and a NUL. */
void entry_hash(struct slice text, char *digits);
