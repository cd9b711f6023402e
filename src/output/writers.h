/* The list of all writers. */
#pragma once

#include "output/writer.h"

/* The writers that show this kind of result, by index from 0, and then NULL. The first is the default. */
const struct writer *writers_get(enum result_kind kind, size_t index);

/* NULL if no writer of that name shows this kind of result. */
const struct writer *writers_find(enum result_kind kind, const char *name);
