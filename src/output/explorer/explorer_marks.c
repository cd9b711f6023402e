#include "output/explorer/explorer_marks.h"

#include "analysis/bursts/bursts.h"
#include "analysis/runs.h"

/* Of each input, the longest are marked. More could not be told apart on the page. */
#define RUNS_MARKED 200

static json_t *mark(const char *kind, struct slice name, uint64_t start, uint64_t end,
                    const struct explorer_rows *rows)
{
    return json_pack("{ss so so so}", "kind", kind, "name", json_from_slice(name), "from",
                     json_from_count((MAX_OF(start, rows->origin) - rows->origin) / rows->tick), "to",
                     json_from_count((MAX_OF(end, rows->origin) - rows->origin) / rows->tick + 1));
}

static void add_runs(json_t *marks, const struct profile *profile, const struct timeline *timeline,
                     const struct explorer_rows *rows, const regex_vector *idle)
{
    CLEANUP(run_reports_deinit) run_report_vector reports = { 0 };
    /* runs_find() takes the idle samples out of the timeline. */
    CLEANUP(timeline_deinit) struct timeline copy = { timeline->input };
    struct profile alone = *profile;

    timeline_append(&copy, timeline->samples, timeline->len);
    alone.timelines.items = &copy;
    alone.timelines.len = 1;
    error_destroy(runs_find(&alone, &(struct run_options){ 0 }, idle, &reports));
    vector_for_each (report, &reports) {
        CLEANUP(memory_release) size_t *order = run_report_by_duration(report);

        /* With one lane, nothing is held up. */
        for (size_t i = 0; report->lanes.len > 1 && i < MIN_OF(report->runs.len, RUNS_MARKED); i++) {
            const struct run *run = &report->runs.items[order[i]];

            json_array_append_new(
                marks, mark("run", name_table_get(profile->names, run->leaf), run->start, run->end, rows));
        }
    }
}

static void add_bursts(json_t *marks, const struct profile *profile, const struct explorer_rows *rows,
                       const regex_vector *idle)
{
    CLEANUP(burst_reports_deinit) burst_report_vector reports = { 0 };

    error_destroy(bursts_find(profile, &(struct burst_options){ 0 }, idle, &reports));
    vector_for_each (report, &reports) {
        vector_for_each (burst, &report->bursts)
            json_array_append_new(marks, mark("burst", name_table_get(profile->names, burst->function),
                                              burst->start, burst->end - 1, rows));
    }
}

json_t *explorer_marks_find(const struct profile *profile, const struct explorer_rows *rows,
                            const regex_vector *idle)
{
    json_t *marks = memory_checked(json_array());

    add_bursts(marks, profile, rows, idle);
    vector_for_each (timeline, &profile->timelines)
        add_runs(marks, profile, timeline, rows, idle);
    return marks;
}
