/* Arranges a selection's files in a grid, by the values of their keys. */
#pragma once

#include "analysis/trend/grid.h"
#include "store/folder.h"

/* Each is a key of the layout, or several with commas between them, whose values are then joined by slashes.
 * `by` may be NULL, which gives one place with an empty name. */
struct axes {
    const char *over, *by;
};

/* Fails, with the keys that there are, unless the folder has all these and each is named once. `over` may be
 * NULL here, to fail. */
struct error *axes_check(struct axes axes, const struct folder *folder);

/* Fills a zeroed grid with empty cells, whose texts belong to `names`, and gives each file its cell. */
void axes_arrange(struct axes axes, const struct selection *selection, struct name_table *names,
                  struct grid *grid, id_vector *file_cells);

/* Whether the order of the times may not be that of time: they differ in their letters, as the names of
 * months do, or are dates with the year last. */
bool axes_doubt_order(const struct grid *grid);
