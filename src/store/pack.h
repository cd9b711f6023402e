/* A pack is a file that holds the stacks of many files of an archive: a dictionary (dictionary.h), a record
 * for each (record.h), and perhaps a copy of the dictionary. It never changes, and is named by its hash.
 * Files of one fleet share most of their stacks, so a query reads each stack once per pack and not once per
 * file. */
#pragma once

#include "base/buffer.h"

#define PACK_SUFFIX ".pack"
#define PACK_TEXT_SUFFIX ".zst"

enum pack_flag {
    PACK_HAS_COPY = 1 << 0, /* of its dictionary */
    PACK_IS_SMALL = 1 << 1, /* so a later job joins it with others */
    PACK_IS_TEXT = 1 << 2,  /* it is no pack, but the result of one file in format 1 */
};

/* What the catalogue knows of a pack. */
struct pack {
    const char *folder; /* of the batch */
    char name[33];      /* hex digits; empty until the pack is written */
    unsigned flags;     /* enum pack_flag */
    uint64_t dictionary_size, dictionary_hash, records_size;
    bool is_flawed; /* a scan has found its dictionary or the copy damaged */
};

/* A record. Only a file that outgrows memory has several, in as many packs. */
struct part {
    struct pack *pack;
    uint64_t offset, size; /* among the pack's records */
    const struct part *next;
};

/* Sets `path` and returns its text. */
const char *pack_path(const struct pack *pack, struct buffer *path);

/* Reads as much of the file as there is. Returns an errno, or 0. */
int pack_read(const struct pack *pack, struct buffer *bytes);

/* The dictionary or its copy, whichever is whole; else nothing. Sets `is_flawed`. */
struct slice pack_dictionary(struct pack *pack, struct slice bytes);

/* Nothing if the file ends before the record does. */
struct slice pack_record(const struct part *part, struct slice bytes);
