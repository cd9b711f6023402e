#include "output/report_parts.h"

#include <inttypes.h>

#include "base/wording.h"
#include "output/table.h"

void report_append_totals(struct output_file *file, struct slice event, struct tally total)
{
    table_append_line(file, "%" PRIu64 " sample%s%s%.*s, weighing %" PRIu64, total.samples,
                      plural(total.samples), event.len ? " of " : "", SLICE_ARGS(event), total.weight);
}

void report_open_json(struct output_file *file, struct slice event, struct tally total, const char *key)
{
    json_append_up_to_list(&file->text,
                           json_pack("{so so so}", "event", event.len ? json_from_slice(event) : json_null(),
                                     "samples", json_from_count(total.samples), "weight",
                                     json_from_count(total.weight)),
                           key);
}

json_t *report_function_to_json(const struct focus *focus, const struct focused_function *function)
{
    return json_pack("{so so so so sf}", "function",
                     json_from_slice(name_table_get(focus->names, function->name)), "weight",
                     json_from_count(function->total.weight), "self", json_from_count(function->own.weight),
                     "samples", json_from_count(function->total.samples), "percent",
                     percent_of(function->total.weight, focus->total.weight));
}
