/* What an explorer says of its capture, apart from the stacks and the rows. */
#pragma once

#include "output/explorer/explorer_rows.h"
#include "output/json.h"
#include "output/writer.h"

/* page/capture.js has the type of this object, to which the caller adds `marks` and `verdict`. */
json_t *explorer_about_describe(const struct profile *profile, const struct explorer_tree *tree,
                                const struct explorer_rows *rows, const struct write_options *options);

void explorer_about_append_title(struct buffer *title, const struct write_options *options);

/* Fills the columns of words. `left_out` names the inputs that do not count. */
void explorer_about_put_words(const struct explorer_options *options, const string_vector *left_out,
                              struct columns *columns);
