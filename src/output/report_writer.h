/* The formats of a ranking, which is the result of `foldstack report`. */
#pragma once

#include "output/writer.h"

extern const struct writer ranking_table_writer, ranking_csv_writer, ranking_json_writer;
