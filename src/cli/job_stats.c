#include "cli/job_stats.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "engine/worker_pool.h"

struct stage_mark stage_mark_now(void)
{
    return (struct stage_mark){ clock_seconds(), worker_pool_work_seconds() };
}

void job_print_cost(double start, uint64_t bytes)
{
    double seconds = clock_seconds() - start;
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    fprintf(stderr, "total        %.3f s, %.0f MB/s\n", seconds, (double)bytes / 1e6 / seconds);
    fprintf(stderr, "peak memory  %.1f MB\n", (double)usage.ru_maxrss * 1024 / 1e6);
}

static void print_stage(const char *name, struct stage_mark start, struct stage_mark end)
{
    fprintf(stderr, "%-13s%.3f s\n", name, end.time - start.time);
    if (end.parallel_work > start.parallel_work)
        fprintf(stderr, "  parallel   %.3f s over all threads\n", end.parallel_work - start.parallel_work);
}

void job_print_stats(const struct job_stats *stats, const struct job_settings *settings,
                     const struct input_result *results, const struct event_table *events)
{
    struct stage_mark end = stage_mark_now();
    uint64_t bytes = 0, lines = 0, seen = 0;

    for (size_t i = 0; i < settings->inputs.len; i++) {
        bytes += results[i].text_bytes;
        lines += results[i].outcome.lines;
    }
    vector_for_each (event, &events->events)
        seen += event->seen;

    struct tally total = stats->total;
    fprintf(stderr, "bytes        %" PRIu64 " in %" PRIu64 " lines\n", bytes, lines);
    fprintf(stderr, "samples      %" PRIu64 " counted of %" PRIu64 ", weighing %" PRIu64 "\n", total.samples,
            seen, total.weight);
    fprintf(stderr, "stacks       %zu\n", stats->stacks);
    fprintf(stderr, "threads      %u\n", job_settings_threads(settings));
    print_stage("read, parse", stats->start, stats->read_end);
    print_stage("merge", stats->read_end, stats->merge_end);
    print_stage("sort, write", stats->merge_end, end);
    job_print_cost(stats->start.time, bytes);
}
