/* What the writer and the reader of a catalogue agree on. Both go by the order of the columns. */
#pragma once

#include <sqlite3.h>

#include "base/hash.h"
#include "base/memory.h"

#define CATALOGUE_TABLES \
    "CREATE TABLE job(options TEXT, layout TEXT, group_by TEXT, shard INT, shards INT, readers INT," \
    " keeps INT);" \
    "CREATE TABLE outcomes(id INTEGER PRIMARY KEY, status TEXT, format TEXT, message TEXT, units TEXT," \
    " options TEXT, event INT, lasting INT, kept INT, spare INT, borrowed INT);" \
    "CREATE TABLE files(id INTEGER PRIMARY KEY, path TEXT, base INT, keys TEXT, size INT, time INT," \
    " samples INT, identity BLOB, outcome INT);" \
    "CREATE TABLE packs(id INTEGER PRIMARY KEY, name TEXT, flags INT, dictionary_size INT," \
    " dictionary_hash INT, records_size INT);" \
    "CREATE TABLE parts(file INT, pack INT, start INT, size INT);"

/* The two fields of SQLite's header that are left to the application: user_version and application_id. */
#define CATALOGUE_VERSION_AT 60
#define CATALOGUE_CHECKSUM_AT 68
#define CATALOGUE_FIELD_SIZE 4

/* SQLite has no checksums of its own. This one is of all the file's other bytes. */
static inline uint32_t catalogue_checksum(struct slice bytes)
{
    struct slice rest = slice_skip(bytes, CATALOGUE_CHECKSUM_AT + CATALOGUE_FIELD_SIZE);

    return (uint32_t)XXH3_64bits_withSeed(rest.data, rest.len,
                                          hash_slice(slice_head(bytes, CATALOGUE_CHECKSUM_AT)));
}

/* Passes on one of SQLite's result codes, unless that says that memory has run out. */
static inline int catalogue_checked(int code)
{
    if (code == SQLITE_NOMEM)
        memory_exhausted();
    return code;
}

static inline int catalogue_open_in_memory(sqlite3 **database)
{
    return catalogue_checked(
        sqlite3_open_v2(":memory:", database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
}
