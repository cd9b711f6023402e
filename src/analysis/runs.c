#include "analysis/runs.h"

#include "analysis/idle.h"
#include "analysis/tolerant_runs.h"

/* A run counts as broken if it has so many pieces and samples, with at most so many percent of other lanes.
 */
#define BROKEN_PIECES_MIN 4
#define BROKEN_SAMPLES_MIN 20
#define BROKEN_PERCENT_MAX 20

void run_reports_deinit(run_report_vector *reports)
{
    vector_for_each (report, reports) {
        vector_deinit(&report->lanes);
        vector_deinit(&report->runs);
        vector_deinit(&report->gaps);
    }
    vector_deinit(reports);
}

struct finder {
    const struct profile *profile;
    struct run_options options;
    struct idle_judge idle;
    struct id_map indexes;
    id_vector counts;
};

static void keep_busy_samples(struct finder *finder, struct timeline *timeline)
{
    size_t kept = 0;

    for (size_t i = 0; i < timeline->len; i++) {
        if (idle_judge_is_busy(&finder->idle, &timeline->samples[i]))
            timeline->samples[kept++] = timeline->samples[i];
    }
    timeline->len = kept;
}

/* The most frequent key so far. */
struct mode {
    uint32_t count, distinct;
    const struct timed_sample *example;
};

enum {
    MODE_CPU,
    MODE_THREAD,
    MODE_LABELS,
    MODE_STACK,
    MODE_LEAF,
    MODE_COUNT
};

static void describe(struct finder *finder, const struct timed_sample *samples, struct run *run)
{
    const struct profile *profile = finder->profile;
    struct mode modes[MODE_COUNT] = { 0 };

    /* Clearing costs the map's size, which one long run may have blown up. */
    if (finder->indexes.capacity > 64 * run->len)
        id_map_deinit(&finder->indexes);
    id_map_clear(&finder->indexes);
    finder->counts.len = 0;
    for (const struct timed_sample *sample = samples; sample < samples + run->len; sample++) {
        uint32_t keys[MODE_COUNT] = { (uint32_t)sample->cpu,
                                      (uint32_t)labels_get(profile->names, sample->labels).tid,
                                      sample->labels, sample->node,
                                      profile->tree.nodes.items[sample->node].frame };

        for (uint64_t kind = 0; kind < MODE_COUNT; kind++) {
            uint32_t index =
                id_map_intern(&finder->indexes, kind << 32 | keys[kind], (uint32_t)finder->counts.len + 1);
            struct mode *mode = &modes[kind];

            if (index > finder->counts.len) {
                vector_push(&finder->counts, 0);
                mode->distinct++;
            }
            if (++finder->counts.items[index - 1] > mode->count)
                *mode = (struct mode){ mode->count + 1, mode->distinct, sample };
        }
    }
    if (!modes[MODE_CPU].example || !modes[MODE_LABELS].example || !modes[MODE_STACK].example ||
        !modes[MODE_LEAF].example)
        abort();
    run->threads = modes[MODE_THREAD].distinct;
    run->cpu = modes[MODE_CPU].example->cpu;
    run->labels = labels_get(profile->names, modes[MODE_LABELS].example->labels);
    if (modes[MODE_THREAD].example &&
        labels_get(profile->names, modes[MODE_THREAD].example->labels).tid != run->labels.tid)
        run->labels = labels_get(profile->names, modes[MODE_THREAD].example->labels);
    run->stack = modes[MODE_STACK].example->node;
    run->leaf = profile->tree.nodes.items[modes[MODE_LEAF].example->node].frame;
}

/* Whether a busy sample next to the candidate `[first, end)` is at most half an interval from `time`. One
 * that near is on another lane, or it would be part of the candidate. */
static bool has_company(const struct run_report *report, size_t first, size_t end, uint64_t time)
{
    return (first && time - report->busy[first - 1].time <= report->interval / 2) ||
           (end < report->busy_len && report->busy[end].time - time <= report->interval / 2);
}

static void consider(struct finder *finder, struct run_report *report, size_t first, size_t end, bool is_pure)
{
    const struct timed_sample *busy = report->busy;

    if (end - first < finder->options.min_samples)
        return;

    size_t kept_first = first + (is_pure && has_company(report, first, end, busy[first].time));
    size_t kept_end = end - (is_pure && has_company(report, first, end, busy[end - 1].time));
    if (kept_end < kept_first + finder->options.min_samples)
        return;

    struct run run = { kept_first, kept_end - kept_first, busy[kept_first].time, busy[kept_end - 1].time };
    run.duration = run.end - run.start + report->interval;
    if (run.duration < finder->options.min_duration)
        return;
    describe(finder, busy + kept_first, &run);
    vector_push(&report->runs, run);
}

static void find_runs(struct finder *finder, struct run_report *report)
{
    const struct name_table *names = finder->profile->names;
    lane_stretch_vector stretches = { 0 };

    if (!finder->options.tolerance) {
        for (size_t first = 0, end = 0; first < report->busy_len; first = end) {
            end = run_report_piece_end(names, report, first);
            consider(finder, report, first, end, true);
        }
        return;
    }
    tolerant_runs_find(names, report, finder->options.tolerance, finder->options.min_samples, &stretches);
    vector_for_each (stretch, &stretches)
        consider(finder, report, stretch->first, stretch->end, stretch->own == stretch->end - stretch->first);
    vector_deinit(&stretches);
}

static uint64_t duration_of(const struct run_report *report, const struct lane_stretch *stretch)
{
    return report->busy[stretch->end - 1].time - report->busy[stretch->first].time + report->interval;
}

/* Counts the lane's own pieces, and adds the other samples to `others`. 0 if one piece is most of it. */
static size_t count_pieces(const struct name_table *names, const struct run_report *report,
                           const struct lane_stretch *stretch, struct timeline *others)
{
    size_t pieces = 0, longest = 0;

    others->len = 0;
    for (size_t first = stretch->first, end = 0; first < stretch->end; first = end) {
        end = run_report_piece_end(names, report, first);
        if (sample_lane(names, &report->busy[first], report->by == RUN_BY_CPU) != stretch->lane) {
            timeline_append(others, &report->busy[first], end - first);
            continue;
        }
        pieces++;
        longest = MAX_OF(longest, end - first);
    }
    return longest * 4 > stretch->own * 3 ? 0 : pieces;
}

static void find_broken_run(struct finder *finder, struct run_report *report)
{
    const struct name_table *names = finder->profile->names;
    CLEANUP(timeline_deinit) struct timeline others = { 0 };
    lane_stretch_vector stretches = { 0 };

    tolerant_runs_find(names, report, BROKEN_PERCENT_MAX * (MILLION / 100),
                       MAX_OF(finder->options.min_samples, BROKEN_SAMPLES_MIN), &stretches);
    vector_for_each (stretch, &stretches) {
        uint64_t duration = duration_of(report, stretch);

        if (duration <= report->broken.duration || duration < finder->options.min_duration)
            continue;

        size_t pieces = count_pieces(names, report, stretch, &others);
        if (pieces < BROKEN_PIECES_MIN)
            continue;

        struct run intruders = { .len = others.len };
        describe(finder, others.samples, &intruders);
        /* Twice their share, as they are not evenly spread, and rounded up to a multiple of 5. */
        size_t percent = (200 * others.len / (stretch->end - stretch->first) / 5 + 1) * 5;
        report->broken =
            (struct broken_run){ report->busy[stretch->first].time, duration, pieces, intruders.labels,
                                 (unsigned)MIN_OF(percent, BROKEN_PERCENT_MAX) };
    }
    vector_deinit(&stretches);
}

static void find_gaps(struct run_report *report, const struct run_options *options)
{
    uint64_t start = report->first_time;

    for (size_t i = 0; i <= report->busy_len; i++) {
        uint64_t end = i < report->busy_len ? report->busy[i].time : report->last_time;

        if ((end - start) / options->min_samples >= report->interval && end - start >= options->min_duration)
            vector_push(&report->gaps, (struct gap){ start, end });
        start = end;
    }
}

static int compare_ids(const void *left, const void *right)
{
    return ORDER_OF(*(const int32_t *)left, *(const int32_t *)right);
}

static struct error *report_on(struct finder *finder, struct timeline *timeline, struct run_report *report)
{
    const struct name_table *names = finder->profile->names;
    id_vector lanes = { 0 };

    report->samples = timeline->len;
    report->first_time = timeline->samples[0].time;
    report->last_time = timeline->samples[timeline->len - 1].time;
    report->is_one_thread = timeline->traits.is_one_thread;
    report->has_cpus = true;
    for (size_t i = 0; i < timeline->len; i++)
        report->has_cpus &= timeline->samples[i].cpu != CPU_UNKNOWN;
    report->by = report->has_cpus ? finder->options.by : RUN_BY_THREAD;
    for (size_t i = 0; report->by == RUN_BY_THREAD && !report->is_one_thread && i < timeline->len; i++) {
        if (labels_get(names, timeline->samples[i].labels).tid == ID_UNKNOWN)
            return error_create(ERROR_FAILED, "finding runs needs %s; print them with perf script -F +tid",
                                report->has_cpus ? "thread ids, for --by=thread"
                                                 : "CPU numbers or thread ids");
    }

    uint64_t median = sampling_interval(names, timeline, report->has_cpus, &lanes);
    report->interval = finder->options.interval ? finder->options.interval : median;
    vector_for_each (lane, &lanes)
        vector_push(&report->lanes, (int32_t)*lane);
    vector_sort(&report->lanes, compare_ids);
    vector_deinit(&lanes);

    keep_busy_samples(finder, timeline);
    report->busy = timeline->samples;
    report->busy_len = timeline->len;
    if (report->interval)
        find_runs(finder, report);
    if (report->interval && !finder->options.has_tolerance)
        find_broken_run(finder, report);
    if (report->interval && finder->options.lists_gaps)
        find_gaps(report, &finder->options);
    return NULL;
}

struct error *runs_find(struct profile *profile, const struct run_options *options, const regex_vector *idle,
                        run_report_vector *reports)
{
    struct finder finder = { .profile = profile, .options = *options };

    if (!options->min_samples)
        finder.options.min_samples = RUN_MIN_SAMPLES;
    idle_judge_init(&finder.idle, profile, idle);

    struct error *error = regex_vector_check(idle);
    vector_for_each (timeline, &profile->timelines) {
        vector_push(reports, (struct run_report){ .input = timeline->input });
        if (timeline->len && !error)
            error = report_on(&finder, timeline, vector_last(reports));
    }
    idle_judge_deinit(&finder.idle);
    id_map_deinit(&finder.indexes);
    vector_deinit(&finder.counts);
    return error;
}

void runs_retally(struct profile *profile, const run_report_vector *reports)
{
    profile->tree.tallies.len = 0;
    vector_for_each (node, &profile->tree.nodes)
        node->tally = 0;
    vector_for_each (report, reports) {
        vector_for_each (run, &report->runs) {
            for (size_t i = run->first; i < run->first + run->len; i++)
                stack_tree_add(&profile->tree, report->busy[i].node,
                               (struct tally){ .weight = report->busy[i].weight, .samples = 1 });
        }
    }
}

uint64_t run_report_time_in_runs(const struct run_report *report)
{
    uint64_t total = 0, covered_until = 0;

    /* The interval that is added to a run may reach into the next. */
    vector_for_each (run, &report->runs) {
        total += run->start + run->duration - MAX_OF(run->start, covered_until);
        covered_until = run->start + run->duration;
    }
    return total;
}

static int compare_durations(const void *left, const void *right, void *context)
{
    const struct run *runs = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;

    return runs[a].duration != runs[b].duration ? ORDER_OF(runs[b].duration, runs[a].duration)
                                                : ORDER_OF(a, b);
}

size_t *run_report_by_duration(const struct run_report *report)
{
    size_t *order = memory_zeroed(report->runs.len, sizeof(*order));

    for (size_t i = 0; i < report->runs.len; i++)
        order[i] = i;
    qsort_r(order, report->runs.len, sizeof(*order), compare_durations, report->runs.items);
    return order;
}
