/* Turns a site into the frames that it stands for, with what debug information adds. */
#pragma once

#include "analysis/site_list.h"
#include "formats/perf/perf_names.h"

struct site_namer {
    struct collector collector;
    struct perf_namer names;
    id_vector ids; /* of all sites so far, each caller first */
    struct buffer source, text, function;
};

void site_namer_init(struct site_namer *namer, const struct read_options *options, struct name_table *names);
void site_namer_deinit(struct site_namer *namer);

/* Adds to `ids`. `places` are from line_index_find(), and may be empty. */
void site_namer_add(struct site_namer *namer, const struct site_list *list, size_t index,
                    const place_vector *places);
