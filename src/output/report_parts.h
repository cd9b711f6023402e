/* What the writers of all kinds of report share. */
#pragma once

#include "analysis/focus.h"
#include "output/json.h"
#include "output/output_file.h"

/* As in `74 samples of cpu-clock, weighing 148296592`, on a line of its own. */
void report_append_totals(struct output_file *file, struct slice event, struct tally total);

/* Opens the JSON document with the same, up to the list called `key`. */
void report_open_json(struct output_file *file, struct slice event, struct tally total, const char *key);

/* A function's name and sums, to which a writer adds its lists. */
json_t *report_function_to_json(const struct focus *focus, const struct focused_function *function);
