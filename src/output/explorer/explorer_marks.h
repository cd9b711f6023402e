/* The runs and bursts that an explorer marks below its heat map. */
#pragma once

#include "base/regex.h"
#include "output/explorer/explorer_rows.h"
#include "output/json.h"

struct mark {
    const char *kind;
    uint32_t name;
    uint64_t first, last; /* times */
};

typedef VECTOR(struct mark) mark_vector;

/* The profile stays as it is. */
void explorer_marks_find(mark_vector *marks, const struct profile *profile, const regex_vector *idle);

/* page/capture.js has the type of this list's items. */
json_t *explorer_marks_describe(const mark_vector *marks, const struct name_table *names,
                                const struct explorer_rows *rows);
