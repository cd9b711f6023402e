/* Reads the stored stacks of many files, pack by pack. Threads may share a scan, each with a scanner of its
 * own. A result of format 1 is read like a pack. */
#pragma once

#include <stdatomic.h>

#include "store/entry.h"
#include "store/pack_builder.h"
#include "store/shaping.h"

struct scan_item {
    struct entry *entry;
    const struct part *part;
    size_t index; /* the caller's number for the entry */
};

/* The items of one pack. */
struct scan_group {
    const struct scan_item *items;
    size_t count;
};

/* Zero is empty. */
struct scan {
    VECTOR(struct scan_item) items;
    VECTOR(struct scan_group) packs;
    atomic_size_t next_pack;
};

void scan_deinit(struct scan *scan);

void scan_add_part(struct scan *scan, struct entry *entry, const struct part *part, size_t index);
/* Adds all its parts. */
void scan_add(struct scan *scan, struct entry *entry, size_t index);

/* Call it after adding. The packs, and the files of each, are then read in the order of `index`, so that
 * neighbours stay together when packs are joined. Returns the number of packs. */
size_t scan_start(struct scan *scan);

struct scanner {
    /* If NULL, a record has its events but no stacks, and there is no tree. That checks a pack quickly. */
    const struct shape *shape;
    struct name_table *names; /* it may be replaced between two packs */
    /* The stacks that the shape leaves out are missing, but are still part of their event's sums. */
    struct error *(*take)(void *context, const struct scan_item *item, const struct file_stacks *stacks);
    void *context;

    struct buffer bytes;
    struct dictionary dictionary;
    struct record record;
};

void scanner_deinit(struct scanner *scanner);

/* Reads a pack that no scanner has taken. A file that cannot be read gets its `loss`. False after the last
 * pack, and after an error, which only the shape's patterns and take() cause. */
bool scanner_next(struct scanner *scanner, struct scan *scan, struct error **error);

/* Starts the scan and reads all its packs, each with a name table of its own. */
struct error *scanner_read_all(struct scanner *scanner, struct scan *scan);

/* Gives the entries whose stored stacks cannot be read their `loss`, and passes their records' events to
 * take(), which may be NULL. That is called on several threads at once. */
struct error *scan_check(struct scan *scan, unsigned threads,
                         struct error *(*take)(void *context, const struct scan_item *item,
                                               const struct file_stacks *stacks),
                         void *context);
