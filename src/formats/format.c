#include "formats/format.h"

#include "formats/backtrace/backtrace.h"
#include "formats/folded.h"
#include "formats/goroutines/goroutines.h"
#include "formats/jfr/jfr.h"
#include "formats/json/cpuprofile.h"
#include "formats/json/speedscope.h"
#include "formats/jstack/jstack.h"
#include "formats/line_cursor.h"
#include "formats/lockstat/lockstat.h"
#include "formats/log/log_record.h"
#include "formats/perf/perf_header.h"
#include "formats/perf/perf_script.h"
#include "formats/perf_data/perf_data.h"
#include "formats/pprof/pprof.h"
#include "formats/stacks/stacks.h"

const struct format *const formats[] = { &perf_data_format,  &jfr_format,
                                         &pprof_format,      &cpuprofile_format,
                                         &speedscope_format, &perf_script_format,
                                         &jstack_format,     &lockstat_format,
                                         &comparison_format, &folded_format,
                                         &stacks_format,     &backtrace_format,
                                         &goroutines_format, NULL };

/* Whether most lines are a log's. Those of perf script -F +tod have a time of day too, and do not count. */
static bool is_mostly_log(struct slice head)
{
    size_t lines = 0, records = 0;

    while (head.len) {
        struct slice line = take_line(&head);
        struct perf_header header;

        lines += line.len > 0;
        records += log_is_record(line) && !(perf_header_parse_untimed(&header, line, true) &&
                                            (header.frame.len || header.tid != ID_UNKNOWN));
    }
    return records * 2 > lines;
}

/* Of equally likely formats, the first. */
static const struct format *find_likeliest(struct slice head, enum likelihood *likelihood)
{
    enum likelihood own[ARRAY_LEN(formats)] = { 0 };
    const struct format *best = NULL;

    *likelihood = FORMAT_CERTAIN;
    for (size_t i = 0; formats[i]; i++) {
        if (formats[i]->is_proven)
            own[i] = formats[i]->is_proven(head) ? FORMAT_CERTAIN : FORMAT_RULED_OUT;
        else
            own[i] = formats[i]->recognise ? formats[i]->recognise(head) : FORMAT_RULED_OUT;
        if (own[i] == FORMAT_CERTAIN)
            return formats[i];
    }
    *likelihood = FORMAT_RULED_OUT;
    for (size_t i = 0; formats[i]; i++) {
        if (formats[i]->is_proven)
            own[i] = formats[i]->recognise(head);
        if (own[i] > *likelihood) {
            *likelihood = own[i];
            best = formats[i];
        }
    }
    return best;
}

const struct format *format_recognise(struct slice head, enum likelihood *likelihood)
{
    const struct format *best = find_likeliest(head, likelihood);

    /* bpftrace can print its frames as perf does. */
    if (best == &perf_script_format && slice_find(slice_head(head, 16 * KIB), "]: ") &&
        stacks_format.recognise(slice_head(head, 64 * KIB)) == FORMAT_CERTAIN) {
        *likelihood = FORMAT_CERTAIN;
        return &stacks_format;
    }
    /* A log's lines can end in numbers or look like headers, long before its first thread dump. */
    if (*likelihood == FORMAT_LIKELY && head.len == INPUT_HEAD_LEN && is_mostly_log(head)) {
        *likelihood = FORMAT_UNPROVEN;
        return &jstack_format;
    }
    return best;
}
