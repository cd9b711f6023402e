/* Every function's own weight in every file of a selection. A folder holds that file by file, and a trend
 * needs it function by function. If that does not fit in memory, the folder is read again for each part. */
#pragma once

#include "analysis/verdict/amount.h"
#include "store/history/axes.h"

struct history_function {
    uint32_t name;
    bool is_focused;
    double mean; /* of its shares of the files, from 0 to 1 */

    /* Pairs of numbers: the step from the last file to this one, and the weight there. */
    struct buffer coded;
    bool is_loaded;
    uint32_t last_file;
    size_t coded_size;
    uint64_t share_sum;
    struct amount without_unit; /* its weight in the files that count no samples, and how many those are */
};

struct history {
    /* Set these, and leave the rest zero. All is borrowed. */
    const struct selection *selection;
    struct visit visit;
    struct axes axes;
    size_t memory_limit;       /* for the functions' weights */
    const regex_vector *focus; /* may be empty */

    struct grid grid;
    VECTOR(struct history_function) functions; /* those with weight of their own, in no fixed order */
    struct amount *focused;                    /* by cell: the sum of the functions that match the focus */
    struct amount total;
    size_t file_count; /* of those with samples that count */

    id_vector file_cells;
    id_vector indexes;              /* of the functions by name, plus 1 */
    uint64_t *weights_without_unit; /* by cell */
    size_t memory;
};

/* Call history_deinit() even after an error. */
struct error *history_read(struct history *history);
void history_deinit(struct history *history);

static inline struct history_function *history_find(const struct history *history, uint32_t name)
{
    return &history->functions.items[history->indexes.items[name] - 1];
}

/* Makes sure that the first of these functions are in memory, as many as fit but at least one, and sets
 * `loaded` to their number. */
struct error *history_load(struct history *history, const uint32_t *names, size_t count, size_t *loaded);

/* Of a function that is in memory. Any thread may call. */
void history_get_column(const struct history *history, uint32_t name, column_vector *column);
