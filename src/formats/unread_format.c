#include "formats/unread_format.h"

#include "formats/json/json_kind.h"
#include "formats/line_cursor.h"

/* Each format shows this early, even below a prompt and a few messages. */
#define OPENING_LEN (4 * KIB)

#define USE_RECORDING "give it the recording itself, FILE.jfr"

/* Each event opens with `TYPE {` and its start time. Events that are thread dumps are read as such. */
static bool is_jfr_text(struct slice head)
{
    bool follows_type = false;

    for (struct slice rest = slice_head(head, OPENING_LEN); rest.len;) {
        struct slice line = slice_trim_start(take_line(&rest));

        if (follows_type && slice_starts_with(line, "startTime = "))
            return slice_find(head, "stackTrace = [") || !slice_find(head, "Full thread dump ");
        if (line.len)
            follows_type = slice_ends_with(line, " {");
    }
    return false;
}

static bool is_jfr_json_or_xml(struct slice head)
{
    head = slice_trim_start(slice_head(head, OPENING_LEN));
    if (slice_cut_prefix(&head, "{"))
        return slice_starts_with(slice_trim_start(head), "\"recording\"") && slice_find(head, "\"events\"");
    return slice_starts_with(head, "<?xml") && slice_find(head, "<recording") && slice_find(head, "<events>");
}

/* The first line of the opening that starts with `start` after any indentation, less that; else zero. */
static struct slice find_line(struct slice head, const char *start)
{
    for (struct slice rest = slice_head(head, OPENING_LEN); rest.len;) {
        struct slice line = slice_trim_start(take_line(&rest));

        if (slice_cut_prefix(&line, start))
            return line;
    }
    return (struct slice){ 0 };
}

/* With --header, comments about the machine come before the heading of the columns. */
static bool is_perf_report(struct slice head)
{
    const int other_lines_max = 8;

    for (int others = 0; head.len && others < other_lines_max;) {
        struct slice line = slice_trim_start(take_line(&head));

        if (!slice_cut_prefix(&line, "#"))
            others += line.len > 0;
        else if (slice_starts_with(line, " Event count (approx.): ") ||
                 slice_starts_with(line, " Overhead  ") || slice_starts_with(line, " Children  "))
            return true;
    }
    return false;
}

static bool is_v8_log(struct slice head)
{
    return find_line(head, "v8-version,").data ||
           (find_line(head, "shared-library,").data && slice_find(head, "\ncode-creation,"));
}

static bool is_v8_summary(struct slice head)
{
    return find_line(head, "Statistical profiling result from ").data;
}

static bool is_callgrind(struct slice head)
{
    return find_line(head, "# callgrind format").data ||
           (find_line(head, "events: ").data && find_line(head, "cmd: ").data);
}

static bool is_hot_threads(struct slice head)
{
    return find_line(head, "Hot threads at ").data ||
           (slice_find(slice_head(head, OPENING_LEN), " usage by thread '") &&
            slice_find(head, " snapshots sharing following "));
}

static bool is_go_profile_text(struct slice head)
{
    return slice_find(find_line(head, "heap profile: "), "] @ heap") || find_line(head, "--- mutex:").data ||
           find_line(head, "--- contention:").data;
}

/* What -top, -traces and -raw print. */
static bool is_pprof_listing(struct slice head)
{
    return find_line(head, "Showing nodes accounting for ").data ||
           (find_line(head, "Type: ").data && find_line(head, "-----------+-----").data) ||
           (find_line(head, "PeriodType: ").data && find_line(head, "Samples:").data);
}

/* offwaketime and wakeuptime print two tasks in each record. */
static bool is_wakeup_text(struct slice head)
{
    return slice_starts_with(find_line(head, "waker:"), "  ") &&
           slice_starts_with(find_line(head, "target:"), "  ");
}

static bool is_bpftrace_json(struct slice head)
{
    return find_line(head, "{\"type\": \"attached_probes\"").data ||
           find_line(head, "{\"type\": \"map\", \"data\"").data;
}

#define RECORD_CPUPROFILE "record with node --cpu-prof, and give the .cpuprofile"

static const struct {
    bool (*recognise)(struct slice head);
    const char *title, *step;
} table[] = {
    { is_perf_report, "the text of perf report", "give the perf.data file, or the text of perf script" },
    { is_v8_log, "the log of V8's --prof", RECORD_CPUPROFILE },
    { is_v8_summary, "the text of node --prof-process", RECORD_CPUPROFILE },
    { is_callgrind, "a callgrind or cachegrind file",
      "it has no whole stacks, so record with perf record -g" },
    { is_hot_threads, "the text of Elasticsearch's hot_threads",
      "take thread dumps of the node with jstack" },
    { is_go_profile_text, "a heap, mutex or block profile as text",
      "fetch it without debug=1, which gives pprof" },
    { is_pprof_listing, "the text of pprof", "give the profile itself, or what pprof -proto writes" },
    { is_wakeup_text, "the text of offwaketime or wakeuptime",
      "run that with -f, which prints folded stacks" },
    { is_bpftrace_json, "the JSON of bpftrace", "run bpftrace without -f json" },
    { is_jfr_text, "the text of jfr print", USE_RECORDING },
    { is_jfr_json_or_xml, "the output of jfr print", USE_RECORDING },
};

static struct error *refusal(const char *title, const char *step)
{
    return error_create(ERROR_NO_PROFILE, "it is %s, which foldstack does not read; %s", title, step);
}

struct error *unread_format_refusal(struct slice head)
{
    const char *title, *step;

    for (size_t i = 0; i < ARRAY_LEN(table); i++) {
        if (table[i].recognise(head))
            return refusal(table[i].title, table[i].step);
    }
    return json_kind_is_unread(json_kind_of(head), &title, &step) ? refusal(title, step) : NULL;
}
