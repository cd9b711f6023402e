/* The writers of a struct verdict_result. */
#pragma once

#include "output/writer.h"

extern const struct writer verdict_table_writer, verdict_markdown_writer, verdict_csv_writer,
    verdict_json_writer, verdict_svg_writer;
