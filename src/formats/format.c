#include "formats/format.h"

#include "formats/folded.h"
#include "formats/jstack/jstack.h"
#include "formats/lockstat/lockstat.h"
#include "formats/perf/perf_script.h"
#include "formats/perf_data/perf_data.h"

const struct format *const formats[] = { &perf_data_format,
                                         &perf_script_format,
                                         &jstack_format,
                                         &lockstat_format,
                                         &comparison_format,
                                         &folded_format,
                                         NULL };

const struct format *format_recognise(struct slice head, enum likelihood *likelihood)
{
    const struct format *best = NULL;

    *likelihood = FORMAT_RULED_OUT;
    for (const struct format *const *format = formats; *format && *likelihood != FORMAT_CERTAIN; format++) {
        enum likelihood own = (*format)->recognise ? (*format)->recognise(head) : FORMAT_RULED_OUT;

        if (own > *likelihood) {
            *likelihood = own;
            best = *format;
        }
    }
    return best;
}
