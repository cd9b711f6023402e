/* Cells of CSV. */
#pragma once

#include "output/output_file.h"

/* Appends text from the input, with no comma, so that a spreadsheet takes it for text. */
void csv_append_text(struct output_file *file, struct slice text);
