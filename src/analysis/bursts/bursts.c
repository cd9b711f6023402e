#include "analysis/bursts/bursts.h"

#include <math.h>

#include "analysis/bursts/judge.h"
#include "analysis/bursts/merge.h"
#include "analysis/bursts/scan.h"
#include "analysis/sampling_interval.h"

/* Bursts have a period if three of four gaps between their starts are this near to the median. */
#define PERIOD_TOLERANCE 0.1

void burst_reports_deinit(burst_report_vector *reports)
{
    vector_for_each (report, reports) {
        vector_deinit(&report->bursts);
        vector_deinit(&report->edges);
    }
    vector_deinit(reports);
}

/* A scope tells nothing new unless it has enough for a burst besides its largest part. */
static bool is_scanned(const struct capture *capture, const struct scope *scope)
{
    return !scope->is_passing && are_enough_hits(capture, scope->len - scope->largest_part);
}

static double count_tests(const struct scope *scope)
{
    size_t tests = 0;

    vector_for_each (count, &scope->counts)
        tests += count->samples >= BURST_HITS_MIN;
    return (double)tests;
}

/* The threads of a pool come one after another, as they are judged together. */
static int compare_scopes(const void *left, const void *right)
{
    const struct scope *a = *(const struct scope *const *)left, *b = *(const struct scope *const *)right;

    if (a->kind != b->kind)
        return ORDER_OF(a->kind, b->kind);
    return a->parent != b->parent ? ORDER_OF(a->parent, b->parent) : ORDER_OF(a, b);
}

static void find_stretches(struct capture *capture, stretch_vector *stretches)
{
    struct scanner *scanner = scanner_create(capture);
    CLEANUP(findings_deinit) struct findings findings;
    VECTOR(const struct scope *) scopes = { 0 };
    double tests = 0;

    findings_init(&findings, capture->functions->names.len);
    scanner_count(scanner);
    for (int kind = 0; kind < BURST_SCOPE_COUNT; kind++) {
        vector_for_each (scope, &capture->scopes[kind]) {
            if (is_scanned(capture, scope)) {
                vector_push(&scopes, scope);
                tests += count_tests(scope);
            }
        }
    }
    vector_sort(&scopes, compare_scopes);

    double functions = count_tests(capture->scopes[BURST_IN_INPUT].items);
    for (size_t i = 0; i < scopes.len; i++) {
        const struct scope *scope = scopes.items[i], *next = i + 1 < scopes.len ? scopes.items[i + 1] : NULL;

        scanner_scan(scanner, scope, &findings);
        if (next && next->kind == BURST_IN_THREAD && next->parent == scope->parent)
            continue;
        findings_drop_ordinary(&findings, capture, functions);
        findings_clear(&findings);
        stretches_judge(&findings.stretches, capture, tests);
        vector_for_each (stretch, &findings.stretches)
            vector_push(stretches, *stretch);
        findings.stretches.len = 0;
    }
    vector_deinit(&scopes);
    scanner_destroy(scanner);
}

static int compare_times(const void *left, const void *right)
{
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Of one function's bursts, in time order. */
static uint64_t period_of(const struct burst *bursts, size_t len)
{
    CLEANUP(memory_release) uint64_t *gaps = memory_zeroed(len, sizeof(*gaps));
    uint64_t sum = 0;
    size_t near = 0;

    if (len < 3)
        return 0;
    for (size_t i = 1; i < len; i++)
        gaps[i - 1] = bursts[i].start - bursts[i - 1].start;
    qsort(gaps, len - 1, sizeof(*gaps), compare_times);

    size_t middle = (len - 2) / 2;
    double median = (double)gaps[middle];
    for (size_t i = 0; i < len - 1; i++) {
        if (fabs((double)gaps[i] - median) <= PERIOD_TOLERANCE * median) {
            sum += gaps[i];
            near++;
        }
    }
    return near && 4 * near >= 3 * (len - 1) ? sum / near : 0;
}

static int compare_by_function(const void *left, const void *right)
{
    const struct burst *a = left, *b = right;

    return a->function != b->function ? ORDER_OF(a->function, b->function) : ORDER_OF(a->start, b->start);
}

static void set_periods(burst_vector *bursts)
{
    vector_sort(bursts, compare_by_function);
    for (size_t first = 0, end = 0; first < bursts->len; first = end) {
        while (end < bursts->len && bursts->items[end].function == bursts->items[first].function)
            end++;

        uint64_t period = period_of(bursts->items + first, end - first);
        for (size_t i = first; i < end; i++)
            bursts->items[i].period = period;
    }
}

static int compare_by_time(const void *left, const void *right, void *names)
{
    const struct burst *a = left, *b = right;

    if (a->start != b->start)
        return ORDER_OF(a->start, b->start);
    return slice_compare(name_table_get(names, a->function), name_table_get(names, b->function));
}

static void sort_by_time(burst_vector *bursts, struct name_table *names)
{
    if (bursts->len)
        qsort_r(bursts->items, bursts->len, sizeof(*bursts->items), compare_by_time, names);
}

static uint64_t interval_of(const struct name_table *names, const struct timeline *timeline)
{
    id_vector lanes = { 0 };
    bool has_cpus = true;

    for (size_t i = 0; i < timeline->len; i++)
        has_cpus &= timeline->samples[i].cpu != CPU_UNKNOWN;

    uint64_t interval = sampling_interval(names, timeline, has_cpus, &lanes);
    vector_deinit(&lanes);
    return interval;
}

static void report_on(struct capture *capture, const struct burst_options *options,
                      struct burst_report *report)
{
    CLEANUP(stretches_deinit) stretch_vector stretches = { 0 };
    burst_vector found = { 0 };

    report->samples = capture->len;
    report->busy_samples = capture->scopes[BURST_IN_INPUT].items->len;
    report->first_time = capture->samples[0].time;
    report->last_time = capture->samples[capture->len - 1].time;
    report->interval = capture->interval;
    if (!capture->interval)
        return;
    find_stretches(capture, &stretches);
    stretches_merge(&stretches, capture, &found);
    vector_for_each (burst, &found)
        vector_push(burst->is_edge && !options->lists_edges ? &report->edges : &report->bursts, *burst);
    vector_deinit(&found);
    set_periods(&report->bursts);
    sort_by_time(&report->bursts, capture->profile->names);
    sort_by_time(&report->edges, capture->profile->names);
}

struct error *bursts_find(const struct profile *profile, const struct burst_options *options,
                          const regex_vector *idle, burst_report_vector *reports)
{
    CLEANUP(function_table_deinit) struct function_table functions;
    CLEANUP(idle_judge_deinit) struct idle_judge judge;

    function_table_init(&functions, profile);
    idle_judge_init(&judge, profile, idle);
    vector_for_each (timeline, &profile->timelines) {
        vector_push(reports, (struct burst_report){ .input = timeline->input });
        if (timeline->len >= UINT32_MAX)
            return error_create(ERROR_FAILED, "bursts are found in fewer than 2^32 samples of an input");
        if (!timeline->len)
            continue;

        CLEANUP(capture_deinit)
        struct capture capture = {
            .profile = profile,
            .functions = &functions,
            .samples = timeline->samples,
            .len = timeline->len,
            .interval = interval_of(profile->names, timeline),
            .min_duration = options->min_duration ? options->min_duration : BURST_MIN_DURATION,
        };
        capture_sort(&capture, &judge);
        report_on(&capture, options, vector_last(reports));
    }
    return regex_vector_check(idle);
}
