#include "cli/job_unit.h"

#include "formats/perf/perf_event_name.h"

static struct weight_unit unit_of_event(const struct job *job, struct slice event)
{
    const struct format *format = job_first_format(job);
    const struct read_options *options = &job->settings->read;

    if (options->is_off_cpu)
        return (struct weight_unit){ UNIT_NANOSECONDS, SLICE("off-cpu") };
    if (!format || !format->has_periods) {
        const char *timed = format && options->weight == WEIGHT_TIME ? format->what_is_timed : NULL;

        return timed ? (struct weight_unit){ UNIT_NANOSECONDS, slice_from_string(timed) }
                     : (struct weight_unit){ UNIT_SAMPLES, slice_from_string(format && format->count_name
                                                                                 ? format->count_name
                                                                                 : "samples") };
    }
    /* As with --weight=samples, or text that has no periods. */
    if (job->total.weight == job->total.samples)
        return (struct weight_unit){ UNIT_SAMPLES, SLICE("samples") };
    if (perf_event_is_clock(event))
        return (struct weight_unit){ UNIT_NANOSECONDS, SLICE("cpu") };
    return (struct weight_unit){ UNIT_EVENTS,
                                 event.len ? perf_event_without_modifiers(event) : SLICE("events") };
}

struct weight_unit job_unit(const struct job *job)
{
    struct weight_unit unit = unit_of_event(job, SLICE(""));
    bool is_first = true;

    vector_for_each (event, &job->profile.events.events) {
        struct weight_unit own = unit_of_event(job, name_table_get(job->names, event->name));

        if (!event->is_chosen)
            continue;
        if (!is_first && !slice_equal(own.name, unit.name))
            return (struct weight_unit){ UNIT_EVENTS, SLICE("mixed units") };
        unit = own;
        is_first = false;
    }
    return unit;
}
