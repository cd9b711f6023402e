/* The writers of a function's source, with each line's share. */
#pragma once

#include "output/writer.h"

extern const struct writer listing_table_writer, listing_csv_writer, listing_json_writer;
