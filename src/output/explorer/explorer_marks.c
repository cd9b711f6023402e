#include "output/explorer/explorer_marks.h"

#include "analysis/bursts/bursts.h"
#include "analysis/runs.h"

/* Of each input, the longest are marked. More could not be told apart on the page. */
#define RUNS_MARKED 200
/* A cell of the heat map. Shorter runs come from the scheduler alone. */
#define SHORTEST_RUN 20000000

static void add_runs(mark_vector *marks, const struct profile *profile, const struct timeline *timeline,
                     const regex_vector *idle)
{
    CLEANUP(run_reports_deinit) run_report_vector reports = { 0 };
    /* runs_find() takes the idle samples out of the timeline. */
    CLEANUP(timeline_deinit) struct timeline copy = { timeline->input };
    struct profile alone = *profile;

    timeline_append(&copy, timeline->samples, timeline->len);
    alone.timelines.items = &copy;
    alone.timelines.len = 1;
    error_destroy(runs_find(&alone, &(struct run_options){ .min_duration = SHORTEST_RUN }, idle, &reports));
    vector_for_each (report, &reports) {
        CLEANUP(memory_release) size_t *order = run_report_by_duration(report);

        /* With one lane, nothing is held up. */
        for (size_t i = 0; report->lanes.len > 1 && i < MIN_OF(report->runs.len, RUNS_MARKED); i++) {
            const struct run *run = &report->runs.items[order[i]];

            vector_push(marks, (struct mark){ "run", run->leaf, run->start, run->end });
        }
    }
}

static void add_bursts(mark_vector *marks, const struct profile *profile, const regex_vector *idle)
{
    CLEANUP(burst_reports_deinit) burst_report_vector reports = { 0 };

    error_destroy(bursts_find(profile, &(struct burst_options){ 0 }, idle, &reports));
    vector_for_each (report, &reports) {
        vector_for_each (burst, &report->bursts)
            vector_push(marks, (struct mark){ "burst", burst->function, burst->start, burst->end - 1 });
    }
}

void explorer_marks_find(mark_vector *marks, const struct profile *profile, const regex_vector *idle)
{
    vector_for_each (timeline, &profile->timelines) {
        if (timeline->len && !explorer_is_time(timeline->samples[timeline->len - 1].time))
            return;
    }
    add_bursts(marks, profile, idle);
    vector_for_each (timeline, &profile->timelines)
        add_runs(marks, profile, timeline, idle);
}

static uint64_t tick_of(const struct explorer_rows *rows, uint64_t time)
{
    return (MAX_OF(time, rows->origin) - rows->origin) / rows->tick;
}

json_t *explorer_marks_describe(const mark_vector *marks, const struct name_table *names,
                                const struct explorer_rows *rows)
{
    json_t *list = memory_checked(json_array());

    if (!rows->is_timed)
        return list;
    vector_for_each (mark, marks)
        json_array_append_new(list, json_pack("{ss so so so}", "kind", mark->kind, "name",
                                              json_from_slice(name_table_get(names, mark->name)), "from",
                                              json_from_count(tick_of(rows, mark->first)), "to",
                                              json_from_count(tick_of(rows, mark->last) + 1)));
    return list;
}
