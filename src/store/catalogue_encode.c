#include "store/catalogue.h"

#include "profile/name_table.h"
#include "store/catalogue_schema.h"

enum table {
    JOB,
    OUTCOMES,
    FILES,
    PACKS,
    PARTS,
    TABLE_COUNT
};

static const char *const insertions[TABLE_COUNT] = {
    "INSERT INTO job VALUES(?,?,?,?,?,?,?)",       "INSERT INTO outcomes VALUES(?,?,?,?,?,?,?,?,?,?,?)",
    "INSERT INTO files VALUES(?,?,?,?,?,?,?,?,?)", "INSERT INTO packs VALUES(?,?,?,?,?,?)",
    "INSERT INTO parts VALUES(?,?,?,?)",
};

struct encoder {
    sqlite3 *database;
    sqlite3_stmt *statements[TABLE_COUNT], *row;
    int column;
    int code; /* the first failure */
    /* These number the outcomes and the packs from 1. */
    struct name_table *outcomes, *packs;
    struct buffer key;
    uint64_t file_count;
};

static void check(struct encoder *encoder, int code)
{
    if (catalogue_checked(code) != SQLITE_DONE && encoder->code == SQLITE_OK)
        encoder->code = code;
}

static void start_row(struct encoder *encoder, enum table table)
{
    encoder->row = encoder->statements[table];
    encoder->column = 0;
}

static void put_number(struct encoder *encoder, uint64_t number)
{
    check(encoder, sqlite3_bind_int64(encoder->row, ++encoder->column, (sqlite3_int64)number));
}

static void put_text(struct encoder *encoder, const char *text)
{
    check(encoder, sqlite3_bind_text(encoder->row, ++encoder->column, text, -1, SQLITE_STATIC));
}

static void end_row(struct encoder *encoder)
{
    check(encoder, sqlite3_step(encoder->row));
    sqlite3_reset(encoder->row);
}

static void add_job(struct encoder *encoder, const struct job_facts *facts)
{
    start_row(encoder, JOB);
    put_text(encoder, facts->options);
    put_text(encoder, facts->layout.pattern);
    put_text(encoder, facts->layout.group_by);
    put_number(encoder, facts->shard);
    put_number(encoder, facts->shard_count);
    put_number(encoder, facts->readers);
    put_number(encoder, facts->keeps);
    end_row(encoder);
}

static uint32_t add_outcome(struct encoder *encoder, const struct entry *entry, bool is_spare)
{
    const char *const texts[] = { entry_status_names[entry->status], entry->format, entry->message,
                                  entry->units, entry->options };
    const char numbers[] = { (char)entry->event, (char)entry->is_lasting, (char)entry->is_kept,
                             (char)is_spare, (char)entry->is_borrowed };
    uint32_t next = name_table_count(encoder->outcomes);

    encoder->key.len = 0;
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        buffer_append(&encoder->key, (struct slice){ texts[i], strlen(texts[i]) + 1 });
    buffer_append(&encoder->key, (struct slice){ numbers, sizeof(numbers) });

    uint32_t id = name_table_intern(encoder->outcomes, buffer_slice(&encoder->key));
    if (id != next)
        return id;
    start_row(encoder, OUTCOMES);
    put_number(encoder, id);
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        put_text(encoder, texts[i]);
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        put_number(encoder, (uint64_t)numbers[i]);
    end_row(encoder);
    return id;
}

static uint32_t add_pack(struct encoder *encoder, const struct pack *pack)
{
    uint32_t next = name_table_count(encoder->packs);
    uint32_t id = name_table_intern(encoder->packs, slice_from_string(pack->name));

    if (id != next)
        return id;
    start_row(encoder, PACKS);
    put_number(encoder, id);
    put_text(encoder, pack->name);
    put_number(encoder, pack->flags);
    put_number(encoder, pack->dictionary_size);
    put_number(encoder, pack->dictionary_hash);
    put_number(encoder, pack->records_size);
    end_row(encoder);
    return id;
}

static unsigned hex_value(char digit)
{
    return (unsigned)(is_digit(digit) ? digit - '0' : digit - 'a' + 10);
}

static void add_file(struct encoder *encoder, const struct entry *entry, bool is_spare)
{
    uint32_t outcome = add_outcome(encoder, entry, is_spare);
    unsigned char identity[sizeof(entry->id) / 2];
    size_t len = strlen(entry->id) / 2;

    for (size_t i = 0; i < len; i++)
        identity[i] = (unsigned char)(hex_value(entry->id[2 * i]) << 4 | hex_value(entry->id[2 * i + 1]));
    start_row(encoder, FILES);
    put_number(encoder, ++encoder->file_count);
    put_text(encoder, entry->path);
    put_number(encoder, entry->base_len);
    put_text(encoder, entry->keys);
    put_number(encoder, entry->size);
    put_number(encoder, entry->time);
    put_number(encoder, entry->samples);
    check(encoder, sqlite3_bind_blob(encoder->row, ++encoder->column, identity, (int)len, SQLITE_STATIC));
    put_number(encoder, outcome);
    end_row(encoder);
    for (const struct part *part = entry->parts; part; part = part->next) {
        uint32_t pack = add_pack(encoder, part->pack);

        start_row(encoder, PARTS);
        put_number(encoder, encoder->file_count);
        put_number(encoder, pack);
        put_number(encoder, part->offset);
        put_number(encoder, part->size);
        end_row(encoder);
    }
}

static void start(struct encoder *encoder)
{
    /* Small pages, as each table takes at least one. */
    static const char script[] = "PRAGMA page_size=512; PRAGMA journal_mode=OFF; BEGIN;" CATALOGUE_TABLES;

    check(encoder, catalogue_open_in_memory(&encoder->database));
    if (!encoder->code)
        check(encoder, sqlite3_exec(encoder->database, script, NULL, NULL, NULL));
    for (size_t i = 0; i < TABLE_COUNT && !encoder->code; i++)
        check(encoder,
              sqlite3_prepare_v2(encoder->database, insertions[i], -1, &encoder->statements[i], NULL));
}

static void take_file(struct encoder *encoder, struct buffer *bytes)
{
    sqlite3_int64 size;
    char *data = memory_checked(sqlite3_serialize(encoder->database, "main", &size, 0));

    data[CATALOGUE_VERSION_AT + CATALOGUE_FIELD_SIZE - 1] = STATE_VERSION;

    uint32_t checksum = catalogue_checksum((struct slice){ data, (size_t)size });
    memcpy(data + CATALOGUE_CHECKSUM_AT, &checksum, sizeof(checksum));
    bytes->len = 0;
    buffer_append(bytes, (struct slice){ data, (size_t)size });
    sqlite3_free(data);
}

struct error *catalogue_encode(struct buffer *bytes, const struct job_facts *facts,
                               const struct entry_list *list, const struct entry_list *spares)
{
    struct encoder encoder = { .outcomes = name_table_create(), .packs = name_table_create() };

    start(&encoder);
    if (!encoder.code) {
        add_job(&encoder, facts);
        for (size_t i = 0; spares && i < spares->entries.len; i++)
            add_file(&encoder, &spares->entries.items[i], true);
        vector_for_each (entry, &list->entries)
            add_file(&encoder, entry, false);
        check(&encoder, sqlite3_exec(encoder.database, "COMMIT", NULL, NULL, NULL));
    }
    if (!encoder.code)
        take_file(&encoder, bytes);
    for (size_t i = 0; i < TABLE_COUNT; i++)
        sqlite3_finalize(encoder.statements[i]);
    sqlite3_close(encoder.database);
    name_table_destroy(encoder.outcomes);
    name_table_destroy(encoder.packs);
    buffer_deinit(&encoder.key);
    return encoder.code
               ? error_create(ERROR_FAILED, "cannot make the catalogue: %s", sqlite3_errstr(encoder.code))
               : NULL;
}
