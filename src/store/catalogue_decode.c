#include "store/catalogue.h"

#include "base/bytes.h"
#include "store/catalogue_schema.h"

struct decoder {
    sqlite3 *database;
    sqlite3_stmt *row;
    int column;
    const char *folder;
    struct job_facts facts;
    struct entry_list *list;
    size_t first_entry;
    VECTOR(struct entry) outcomes; /* each with the members that an outcome has */
    VECTOR(struct pack *) packs;
};

static uint64_t take_number(struct decoder *decoder)
{
    return (uint64_t)sqlite3_column_int64(decoder->row, decoder->column++);
}

static struct slice take_bytes(struct decoder *decoder)
{
    const char *data = sqlite3_column_blob(decoder->row, decoder->column);
    int len = sqlite3_column_bytes(decoder->row, decoder->column++);

    if (!data)
        catalogue_checked(sqlite3_errcode(decoder->database));
    return data ? (struct slice){ data, (size_t)len } : SLICE("");
}

static const char *take_text(struct decoder *decoder)
{
    struct slice text = take_bytes(decoder);

    return text.len ? arena_copy(&decoder->list->strings, text).data : "";
}

static bool read_job(struct decoder *decoder)
{
    struct job_facts *facts = &decoder->facts;

    facts->options = take_text(decoder);
    facts->layout.pattern = take_text(decoder);
    facts->layout.group_by = take_text(decoder);
    facts->shard = (unsigned)take_number(decoder);
    facts->shard_count = (unsigned)take_number(decoder);
    facts->readers = (unsigned)take_number(decoder);
    facts->keeps = take_number(decoder);

    struct error *error = layout_check(&facts->layout);
    bool is_valid = !error && facts->shard < facts->shard_count;
    error_destroy(error);
    return is_valid;
}

static bool read_outcome(struct decoder *decoder)
{
    uint64_t id = take_number(decoder);
    struct entry outcome = { .status = entry_status_named(take_bytes(decoder)), .group = "" };

    outcome.format = take_text(decoder);
    outcome.message = take_text(decoder);
    outcome.units = take_text(decoder);
    outcome.options = take_text(decoder);
    outcome.event = take_number(decoder) % (ENTRY_EVENT_WANTED + 1);
    outcome.is_lasting = take_number(decoder);
    outcome.is_kept = take_number(decoder);
    outcome.is_spare = take_number(decoder);
    outcome.is_borrowed = take_number(decoder);
    vector_push(&decoder->outcomes, outcome);
    return id == decoder->outcomes.len && outcome.status != ENTRY_UNREAD;
}

static bool read_file(struct decoder *decoder)
{
    uint64_t id = take_number(decoder), outcome = (uint64_t)sqlite3_column_int64(decoder->row, 8) - 1;

    if (outcome >= decoder->outcomes.len)
        return false;

    struct entry entry = decoder->outcomes.items[outcome];
    entry.path = take_text(decoder);
    entry.base_len = take_number(decoder);
    entry.keys = take_text(decoder);
    entry.size = take_number(decoder);
    entry.time = take_number(decoder);
    entry.samples = take_number(decoder);

    struct slice identity = slice_head(take_bytes(decoder), sizeof(entry.id) / 2);
    for (size_t i = 0; i < 2 * identity.len; i++)
        entry.id[i] = "0123456789abcdef"[(unsigned char)identity.data[i / 2] >> (i % 2 ? 0 : 4) & 15];
    vector_push(&decoder->list->entries, entry);
    return id == decoder->list->entries.len - decoder->first_entry && entry.base_len <= strlen(entry.path);
}

static bool read_pack(struct decoder *decoder)
{
    struct pack *pack = entry_list_allocate(decoder->list, sizeof(*pack));
    uint64_t id = take_number(decoder);
    struct slice name = take_bytes(decoder);

    if (name.len >= sizeof(pack->name) || !slice_all(name, is_hex))
        return false;
    memcpy(pack->name, name.data, name.len);
    pack->folder = decoder->folder;
    pack->flags = (unsigned)take_number(decoder);
    pack->dictionary_size = take_number(decoder);
    pack->dictionary_hash = take_number(decoder);
    pack->records_size = take_number(decoder);
    vector_push(&decoder->packs, pack);
    return id == decoder->packs.len;
}

static bool read_part(struct decoder *decoder)
{
    uint64_t file = take_number(decoder) - 1, pack = take_number(decoder) - 1;

    if (file >= decoder->list->entries.len - decoder->first_entry || pack >= decoder->packs.len)
        return false;

    struct entry *entry = &decoder->list->entries.items[decoder->first_entry + file];
    struct part *part = entry_list_allocate(decoder->list, sizeof(*part));
    *part = (struct part){ decoder->packs.items[pack], .next = entry->parts };
    part->offset = take_number(decoder);
    part->size = take_number(decoder);
    entry->parts = part;
    return true;
}

static bool read_rows(struct decoder *decoder, const char *query, bool (*read)(struct decoder *))
{
    int code = catalogue_checked(sqlite3_prepare_v2(decoder->database, query, -1, &decoder->row, NULL));

    while (code == SQLITE_OK && (code = catalogue_checked(sqlite3_step(decoder->row))) == SQLITE_ROW) {
        decoder->column = 0;
        code = read(decoder) ? SQLITE_OK : SQLITE_CORRUPT;
    }
    sqlite3_finalize(decoder->row);
    return code == SQLITE_DONE;
}

static bool open_bytes(struct decoder *decoder, struct slice bytes)
{
    sqlite3_int64 len = (sqlite3_int64)bytes.len;

    /* A folder may come from anyone, and a view could compute for ever. */
    return !catalogue_open_in_memory(&decoder->database) &&
           !sqlite3_db_config(decoder->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) &&
           !sqlite3_db_config(decoder->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL) &&
           !catalogue_checked(sqlite3_deserialize(decoder->database, "main", (unsigned char *)bytes.data, len,
                                                  len, SQLITE_DESERIALIZE_READONLY));
}

static unsigned version_of(struct slice bytes)
{
    return __builtin_bswap32((uint32_t)number_at(bytes, CATALOGUE_VERSION_AT, CATALOGUE_FIELD_SIZE));
}

bool catalogue_decode(struct slice bytes, const char *folder, struct job_facts *facts,
                      struct entry_list *list)
{
    struct decoder decoder = { .folder = folder, .list = list, .first_entry = list->entries.len };

    if (bytes.len < CATALOGUE_CHECKSUM_AT + CATALOGUE_FIELD_SIZE || version_of(bytes) != STATE_VERSION ||
        number_at(bytes, CATALOGUE_CHECKSUM_AT, CATALOGUE_FIELD_SIZE) != catalogue_checksum(bytes))
        return false;

    bool is_whole = open_bytes(&decoder, bytes) && read_rows(&decoder, "SELECT * FROM job", read_job) &&
                    decoder.facts.shard_count &&
                    read_rows(&decoder, "SELECT * FROM outcomes", read_outcome) &&
                    read_rows(&decoder, "SELECT * FROM files", read_file) &&
                    read_rows(&decoder, "SELECT * FROM packs", read_pack) &&
                    read_rows(&decoder, "SELECT * FROM parts ORDER BY rowid DESC", read_part);
    sqlite3_close(decoder.database);
    vector_deinit(&decoder.outcomes);
    vector_deinit(&decoder.packs);
    if (is_whole)
        *facts = decoder.facts;
    else
        list->entries.len = decoder.first_entry;
    return is_whole;
}
