#include "output/writers.h"

#include "output/bursts_writer.h"
#include "output/change_writer.h"
#include "output/explorer/explorer_writer.h"
#include "output/flame/flame_writer.h"
#include "output/focus_writer.h"
#include "output/folded_writer.h"
#include "output/listing_writer.h"
#include "output/pprof_writer.h"
#include "output/report_writer.h"
#include "output/runs_svg.h"
#include "output/runs_writer.h"
#include "output/speedscope_writer.h"
#include "output/trend/trend_writers.h"
#include "output/verdict/verdict_writers.h"

/* clang-format off */
static const struct writer *const writers[] = {
    &folded_writer,
    &profile_svg_writer,
    &pprof_writer,
    &speedscope_writer,
    &explorer_writer,
    &flame_svg_writer,
    &comparison_folded_writer,
    &comparison_svg_writer,
    &comparison_table_writer,
    &verdict_table_writer,
    &verdict_markdown_writer,
    &verdict_csv_writer,
    &verdict_json_writer,
    &verdict_svg_writer,
    &verdict_explorer_writer,
    &ranking_table_writer,
    &ranking_csv_writer,
    &ranking_json_writer,
    &focus_table_writer,
    &focus_csv_writer,
    &focus_json_writer,
    &listing_table_writer,
    &listing_csv_writer,
    &listing_json_writer,
    &runs_table_writer,
    &runs_perf_writer,
    &runs_folded_writer,
    &runs_timestamps_writer,
    &runs_svg_writer,
    &runs_json_writer,
    &runs_csv_writer,
    &bursts_table_writer,
    &bursts_csv_writer,
    &bursts_json_writer,
    &trend_table_writer,
    &trend_csv_writer,
    &trend_json_writer,
    &trend_svg_writer,
};
/* clang-format on */

const struct writer *writers_get(enum result_kind kind, size_t index)
{
    for (size_t i = 0; i < ARRAY_LEN(writers); i++) {
        if (writers[i]->shows == kind && !index--)
            return writers[i];
    }
    return NULL;
}

const struct writer *writers_find(enum result_kind kind, const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(writers); i++) {
        if (writers[i]->shows == kind && !strcmp(writers[i]->name, name))
            return writers[i];
    }
    return NULL;
}
