#include "pipeline/finish.h"

#include "analysis/durations.h"
#include "analysis/rewrite.h"
#include "engine/timeline_sort.h"
#include "symbols/symbolise.h"

static void warn_if_mixed(struct profile *profile, struct unit_set units, struct outcome *notes)
{
    static const struct note_kind mixed = {
        "weights in different units are added up: ",
        "; give the inputs to separate commands, or count samples with --weight=samples", SEVERITY_WARNING,
        true
    };
    CLEANUP(buffer_deinit) struct buffer both = { 0 };

    if (!unit_set_is_mixed(&units))
        return;
    weight_unit_describe(&both, units.first);
    buffer_append_string(&both, " and ");
    weight_unit_describe(&both, units.second);
    outcome_note(notes, &mixed,
                 name_table_get(profile->names, name_table_intern(profile->names, buffer_slice(&both))).data,
                 1);
}

static void check_units(struct profile *profile, enum event_choice choice, struct outcome *notes)
{
    if (choice != EVENTS_APART) {
        warn_if_mixed(profile, profile_units(profile), notes);
        return;
    }
    vector_for_each (event, &profile->events.events)
        warn_if_mixed(profile, event->units, notes);
}

static struct error *weigh_durations(struct profile *profile, const struct read_options *read,
                                     struct outcome *notes)
{
    static const struct note_kind endless = { "left out ", " whose end is not known" };
    static const struct note_kind unmeasured = { "left out ", " with no earlier dump to measure from" };
    struct error *error = NULL;
    uint64_t unknown = 0;

    if (read->is_off_cpu)
        error = durations_weigh_waits(profile, &unknown);
    else if (read->weight == WEIGHT_TIME)
        error = durations_weigh_cpu_times(profile, &unknown);
    if (unknown && read->is_off_cpu)
        outcome_note(notes, &endless, unknown == 1 ? "wait" : "waits", unknown);
    else if (unknown)
        outcome_note(notes, &unmeasured, unknown == 1 ? "thread" : "threads", unknown);
    return error;
}

static struct error *add_debug_information(struct profile *profile, const struct read_options *read,
                                           struct outcome *notes)
{
    static const struct debug_paths usual_paths;
    /* Lines that the user did not ask for are not missed. */
    CLEANUP(outcome_deinit) struct outcome untold = { 0 };
    bool is_asked_for = !read->needs.only_leaf_lines || read->show_source_lines || read->adds_inlined;

    return symbolise(profile,
                     &(struct symbolise_options){
                         .paths = read->debug_paths ? read->debug_paths : &usual_paths,
                         .frame_fields = read->needs.frame_fields,
                         .shows_source = read->show_source_lines,
                         .adds_inlined = read->adds_inlined,
                         .shows_inlined_source = read->shows_context,
                         .shows_full_paths = read->shows_full_paths,
                         .keeps_raw_names = read->raw_names,
                     },
                     is_asked_for ? notes : &untold);
}

struct error *finish_profile(struct profile *profile, const struct finish_options *options,
                             struct outcome *notes)
{
    const struct read_options *read = options->read;
    struct error *error = regex_vector_check(&read->filter.comms);

    error_keep_first(&error, regex_vector_check(&read->idle));
    profile_choose_events(profile, options->choice);
    check_units(profile, options->choice, notes);
    vector_for_each (timeline, &profile->timelines)
        error_keep_first(&error, timeline_sort(timeline, options->threads));
    if (!error)
        error = weigh_durations(profile, read, notes);
    if (!error && read_options_symbolise(read))
        error = add_debug_information(profile, read, notes);
    if (!error && rewrite_options_are_active(options->rewrite))
        error = rewrite_profile(profile, options->rewrite);
    return error;
}
