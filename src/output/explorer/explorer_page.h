/* Puts an explorer's markup, style, script and data into one HTML file. */
#pragma once

#include "output/explorer/explorer_columns.h"
#include "output/output_file.h"

/* `about` is JSON, which becomes a column too. */
void explorer_page_write(struct output_file *file, struct slice title, struct slice about,
                         const struct columns *columns);
