/* The writers of a struct trend_result. */
#pragma once

#include "output/writer.h"

extern const struct writer trend_table_writer, trend_csv_writer, trend_json_writer, trend_svg_writer;
