#pragma once

#include "analysis/ranking.h"
#include "output/output_file.h"

void report_write_table(struct output_file *file, const struct ranking *ranking);
void report_write_csv(struct output_file *file, const struct ranking *ranking);
void report_write_json(struct output_file *file, const struct ranking *ranking);
