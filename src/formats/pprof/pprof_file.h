/* A pprof profile in memory, with an index of the tables that its samples refer to. Those may come anywhere
 * in the file, so all of it is read before the first sample. It does not change once it is loaded. */
#pragma once

#include "base/arena.h"
#include "formats/read_options.h"
#include "input/source.h"
#include "profile/weight_unit.h"
#include "symbols/image.h"

#define PPROF_NOT_FOUND SIZE_MAX

/* Messages of one kind, which others refer to by id. */
struct pprof_table {
    VECTOR(struct slice) messages;
    bool is_sparse;        /* otherwise the ids are 1, 2, 3 and so on, as most writers have them */
    struct id_map indexes; /* if it is sparse: by id, plus 1 */
};

struct pprof_mapping {
    struct image image; /* its path is empty if the file has none */
    uint64_t bias;      /* an address less its place in the image */
};

struct pprof_sample_type {
    struct slice name; /* unique within the file */
    struct weight_unit unit;
    uint64_t nanoseconds; /* in one of its unit; 0 if that is no time */
};

struct pprof_file {
    uint64_t number; /* unique within the program, and never 0 */
    char *data;
    size_t len, capacity;

    VECTOR(struct slice) strings;
    struct pprof_table mappings, locations, functions;
    struct pprof_mapping *mapped; /* by the index of a mapping */
    VECTOR(struct pprof_sample_type) types;
    size_t default_type, count_type; /* the latter counts samples, and may be PPROF_NOT_FOUND */
    struct regex *dropped, *kept;    /* the functions that the file asks to cut off; either may be NULL */
    struct arena texts;
};

/* Whether the bytes start as a profile does. The format has no magic number. */
bool pprof_file_recognise(struct source *bytes);

/* `file` starts as zeros. Call pprof_file_deinit() even after an error. */
struct error *pprof_file_load(struct pprof_file *file, struct source *bytes,
                              const struct read_options *options);
void pprof_file_deinit(struct pprof_file *file);

/* The refusal of a file that has this problem at `place`, which points into its data. */
struct error *pprof_file_damage(const struct pprof_file *file, const char *place, const char *problem);

/* False if the table of strings has no such index. */
static inline bool pprof_file_string(const struct pprof_file *file, uint64_t index, struct slice *text)
{
    *text = index && index < file->strings.len ? file->strings.items[index] : SLICE("");
    return !index || index < file->strings.len;
}

/* The index of the message with that id, or PPROF_NOT_FOUND. */
static inline size_t pprof_table_find(const struct pprof_table *table, uint64_t id)
{
    if (UNLIKELY(table->is_sparse))
        return (size_t)id_map_get(&table->indexes, id) - 1;
    return id - 1 < table->messages.len ? id - 1 : PPROF_NOT_FOUND;
}

#define PPROF_MALFORMED "a field is cut short or malformed"
#define PPROF_NO_STRING "it refers to a string that the file lacks"
