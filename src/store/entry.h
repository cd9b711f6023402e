/* What a batch knows of the files of an archive. */
#pragma once

#include <sys/stat.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"
#include "store/pack.h"

enum entry_status {
    ENTRY_UNREAD,
    ENTRY_OK,
    ENTRY_PARTIAL,
    ENTRY_FAILED,
    ENTRY_SKIPPED,
    ENTRY_STATUS_COUNT,
};

extern const char *const entry_status_names[ENTRY_STATUS_COUNT];

/* ENTRY_UNREAD if no status has that name. */
enum entry_status entry_status_named(struct slice name);

/* What --event-filter has found in a file. The state holds these numbers. */
enum entry_event {
    ENTRY_EVENT_NONE,  /* there is no filter, or the file names no event */
    ENTRY_EVENT_OTHER, /* it has only other events */
    ENTRY_EVENT_WANTED,
};

#define LOSS_BY_DAMAGE (-1)

/* Strings are never NULL. They and the parts belong to a list. */
struct entry {
    const char *path;
    size_t base_len; /* of the archive's folder, at the start of the path; 0 if there is none */
    uint64_t size, time;
    /* What tells it and its folding from all others: see batch/cache.h. Empty if the file is not to be read.
     */
    char id[33];

    enum entry_status status;
    const char *format, *message;
    const char *units; /* of its weights, by event: see batch/units.h */
    enum entry_event event;
    uint64_t samples;
    const char *options;      /* that it was folded with */
    const struct part *parts; /* its stored stacks; NULL if it has none */
    int loss;                 /* why those cannot be read: an errno or LOSS_BY_DAMAGE; else 0 */
    bool is_lasting;          /* false if the next job must read it again, as after an I/O error */
    bool is_kept;             /* it has left the archive, and still counts */
    bool is_spare;            /* the last job has left it out, so it does not count */
    bool is_borrowed;         /* in a shard: it has no parts, as the merged folder has its stacks */
    bool is_pending;          /* a job that has not finished has read it */
    const char *keys;         /* the values of the layout's keys, in their order, with a slash between two */
    const char *group;        /* the folder of its outputs, with a final slash; empty without --group-by */
};

/* Zero is empty. Takes no locks. */
struct entry_list {
    VECTOR(struct entry) entries;
    struct arena strings;
    VECTOR(void *) blocks;
};

void entry_list_deinit(struct entry_list *list);

/* Zeroed memory that belongs to the list. */
void *entry_list_allocate(struct entry_list *list, size_t size);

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
    return (entry->status == ENTRY_OK || entry->status == ENTRY_PARTIAL) && !entry->loss;
}

/* As the ledger has them: its status, which may also be `kept`, and its message. */
const char *entry_ledger_status(const struct entry *entry);
void entry_describe(struct buffer *out, const struct entry *entry);

/* Says what is wrong with its stored stacks. */
void entry_describe_loss(struct buffer *out, const struct entry *entry);

/* The message of a file that counts starts like this if it only tells of details that the result lacks. */
#define ENTRY_NOTE_PREFIX "note: "

/* Whether --strict does not accept the file. */
static inline bool entry_has_fault(const struct entry *entry)
{
    return entry->status != ENTRY_SKIPPED && !entry->is_kept && *entry->message &&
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
