/* The writers of a function's callers and callees. */
#pragma once

#include "output/writer.h"

extern const struct writer focus_table_writer, focus_csv_writer, focus_json_writer;
