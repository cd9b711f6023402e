#include "analysis/finish.h"

#include "analysis/durations.h"
#include "analysis/rewrite.h"
#include "engine/timeline_sort.h"

struct error *finish_profile(struct profile *profile, const struct finish_options *options,
                             struct finish_remarks *remarks)
{
    const struct read_options *read = options->read;
    struct error *error = regex_vector_check(&read->filter.comms);

    error_keep_first(&error, regex_vector_check(&read->idle));
    profile_choose_events(profile, options->choice);
    vector_for_each (timeline, &profile->timelines)
        error_keep_first(&error, timeline_sort(timeline, options->threads));
    if (!error && read->is_off_cpu)
        error = durations_weigh_waits(profile, &remarks->unmeasured);
    else if (!error && read->weight == WEIGHT_TIME)
        error = durations_weigh_cpu_times(profile, &remarks->unmeasured);
    if (!error && read_options_need_sites(read))
        sites_resolve(profile, read, options->debug_paths, &remarks->problems);
    if (!error && rewrite_options_are_active(options->rewrite))
        error = rewrite_profile(profile, options->rewrite);
    return error;
}
