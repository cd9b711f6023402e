#include "analysis/runs.h"

#include "analysis/sampling_interval.h"
#include "profile/frame.h"

void run_reports_deinit(run_report_vector *reports)
{
    vector_for_each (report, reports) {
        vector_deinit(&report->lanes);
        vector_deinit(&report->runs);
        vector_deinit(&report->gaps);
    }
    vector_deinit(reports);
}

enum verdict {
    NOT_ASKED,
    BUSY,
    IDLE,
};

struct finder {
    const struct profile *profile;
    struct run_options options;
    uint8_t *nodes;      /* an enum verdict for each node */
    uint8_t *label_sets; /* likewise, by name id */
    struct id_map indexes;
    id_vector counts;
};

static bool is_idle_frame(const struct name_table *names, uint32_t id, const regex_vector *idle)
{
    CLEANUP(buffer_deinit) struct buffer bare = { 0 };
    struct frame frame = frame_get(names, id);

    return regex_vector_matches(idle, name_table_get(names, id)) ||
           (frame.source && regex_vector_matches(idle, frame_name_without_source(names, &frame, &bare)));
}

/* A stack is idle if one of its frames is. */
static void judge_nodes(struct finder *finder, const regex_vector *idle)
{
    const struct profile *profile = finder->profile;
    CLEANUP(memory_release) uint8_t *names = memory_zeroed(name_table_count(profile->names), 1);

    for (uint32_t i = profile->top + 1; idle->len && i < profile->tree.nodes.len; i++) {
        struct stack_node node = profile->tree.nodes.items[i];

        if (!names[node.frame])
            names[node.frame] = is_idle_frame(profile->names, node.frame, idle) ? IDLE : BUSY;
        finder->nodes[i] = finder->nodes[node.parent] == IDLE ? IDLE : names[node.frame];
    }
}

static void keep_busy_samples(struct finder *finder, struct timeline *timeline)
{
    const struct name_table *names = finder->profile->names;
    size_t kept = 0;

    for (size_t i = 0; i < timeline->len; i++) {
        const struct timed_sample *sample = &timeline->samples[i];
        uint8_t *labels = &finder->label_sets[sample->labels];

        if (!*labels)
            *labels = labels_are_idle(names, labels_get(names, sample->labels)) ? IDLE : BUSY;
        if (*labels == BUSY && sample->node != STACK_NONE && finder->nodes[sample->node] != IDLE)
            timeline->samples[kept++] = *sample;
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

static void consider(struct finder *finder, struct run_report *report, size_t first, size_t end)
{
    const struct timed_sample *busy = report->busy;

    if (end - first < finder->options.min_samples)
        return;

    size_t kept_first = first + has_company(report, first, end, busy[first].time);
    size_t kept_end = end - has_company(report, first, end, busy[end - 1].time);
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
    const struct timed_sample *busy = report->busy;
    size_t first = 0;

    for (size_t i = 1; i <= report->busy_len; i++) {
        if (i < report->busy_len &&
            sample_lane(names, &busy[i], report->by == RUN_BY_CPU) ==
                sample_lane(names, &busy[first], report->by == RUN_BY_CPU) &&
            (unsigned __int128)(busy[i].time - busy[i - 1].time) * 2 <=
                (unsigned __int128)report->interval * 5)
            continue;
        consider(finder, report, first, i);
        first = i;
    }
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
    report->has_cpus = true;
    for (size_t i = 0; i < timeline->len; i++)
        report->has_cpus &= timeline->samples[i].cpu != CPU_UNKNOWN;
    report->by = report->has_cpus ? finder->options.by : RUN_BY_THREAD;
    for (size_t i = 0; report->by == RUN_BY_THREAD && i < timeline->len; i++) {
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
    if (report->interval && finder->options.lists_gaps)
        find_gaps(report, &finder->options);
    return NULL;
}

struct error *runs_find(struct profile *profile, const struct run_options *options, const regex_vector *idle,
                        run_report_vector *reports)
{
    struct finder finder = {
        .profile = profile,
        .options = *options,
        .nodes = memory_zeroed(profile->tree.nodes.len, 1),
        .label_sets = memory_zeroed(name_table_count(profile->names), 1),
    };

    if (!options->min_samples)
        finder.options.min_samples = RUN_MIN_SAMPLES;
    judge_nodes(&finder, idle);

    struct error *error = regex_vector_check(idle);
    vector_for_each (timeline, &profile->timelines) {
        vector_push(reports, (struct run_report){ .input = timeline->input });
        if (timeline->len && !error)
            error = report_on(&finder, timeline, vector_last(reports));
    }
    free(finder.nodes);
    free(finder.label_sets);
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
