/* Markdown as GitHub and GitLab show it. */
#pragma once

#include "base/buffer.h"

/* Appends a name in the type of code. It stays text, also in a table's cell, and mentions nobody. */
void markdown_append_code(struct buffer *out, struct slice name);
