/* Cells of CSV. */
#pragma once

#include "output/output_file.h"

/* Appends text from the input, with no comma, so that a spreadsheet takes it for text. */
void csv_append_text(struct output_file *file, struct slice text);

/* Each appends a comma and then a cell. An unknown id is empty. */
void csv_add_text(struct output_file *file, struct slice text);
void csv_add_id(struct output_file *file, int32_t id);
void csv_add_seconds(struct output_file *file, uint64_t nanoseconds);
