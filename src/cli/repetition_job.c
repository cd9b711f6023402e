#include "cli/repetition_job.h"

#include "base/limits.h"
#include "cli/job_messages.h"
#include "input/input.h"

struct repetition_reading {
    struct repetition repetition;
    /* Once it is summed up, only its events are left, unless it is the first input. */
    struct profile profile;
    bool is_summed;
};

void repetition_job_init(struct repetition_job *job, const struct job_settings *settings, size_t count_before,
                         bool keeps_stacks)
{
    *job = (struct repetition_job){ .count_before = count_before,
                                    .keeps_stacks = keeps_stacks,
                                    .readings = memory_zeroed(settings->inputs.len, sizeof(*job->readings)) };
    job_init(&job->job, settings);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        profile_init(&job->stacks[side], job->job.names);
}

void repetition_job_deinit(struct repetition_job *job)
{
    for (size_t i = 0; i < job->job.settings->inputs.len; i++) {
        repetition_deinit(&job->readings[i].repetition);
        profile_deinit(&job->readings[i].profile);
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        repetitions_deinit(&job->sides[side]);
        vector_deinit(&job->paths[side]);
        profile_deinit(&job->stacks[side]);
    }
    free(job->readings);
    vector_deinit(&job->left_out);
    job_deinit(&job->job);
}

static enum side side_of(const struct repetition_job *job, size_t input)
{
    return input < job->count_before ? SIDE_BEFORE : SIDE_AFTER;
}

static const char *name_of(const struct repetition_job *job, size_t input)
{
    return input_display_name(job->job.settings->inputs.items[input]);
}

static struct error *add_stacks(struct profile *sum, const struct profile *profile)
{
    const struct stack_tree *from = &profile->tree;
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(from->nodes.len, sizeof(*places));

    if (!event_table_merge(&sum->events, &profile->events))
        return error_create(ERROR_FAILED, "over all inputs, the " WEIGHT_LIMIT_MESSAGE);
    for (uint32_t i = profile->top + 1; i < from->nodes.len; i++) {
        places[i] =
            stack_tree_child(&sum->tree, places[from->nodes.items[i].parent], from->nodes.items[i].frame);
        if (from->nodes.items[i].tally)
            stack_tree_add(&sum->tree, places[i], *stack_tree_tally(from, i));
    }
    return NULL;
}

static bool has_chosen_samples(const struct profile *profile)
{
    vector_for_each (event, &profile->events.events) {
        if (event->is_chosen && event->seen)
            return true;
    }
    return false;
}

static void sum_up(struct repetition_job *job, size_t input, struct outcome *outcome)
{
    struct repetition_reading *reading = &job->readings[input];
    struct profile *profile = &reading->profile;
    const struct job_settings *settings = job->job.settings;

    /* The other threads are busy with other inputs. */
    outcome->refusal = job_finish_profile(settings, profile, 1, outcome);
    if (!outcome->refusal && !has_chosen_samples(profile))
        outcome->refusal = error_create(ERROR_FAILED, "it holds no samples%s",
                                        profile->events.events.len ? " of the event" : "");
    if (outcome->refusal)
        return;
    repetition_init(&reading->repetition, profile);
    reading->is_summed = true;

    pthread_mutex_lock(&job->job.lock);
    job->job.stats.stacks += profile->tree.tallies.len;
    if (job->keeps_stacks)
        error_keep_first(&job->job.error, add_stacks(&job->stacks[side_of(job, input)], profile));
    pthread_mutex_unlock(&job->job.lock);
    if (input) {
        struct profile rest = { profile->names, .events = profile->events };

        profile->events = (struct event_table){ 0 };
        profile_deinit(profile);
        *profile = rest;
    }
}

/* Which of several events has the first sample is chance, so the inputs must agree on one. */
static bool has_rival_events(const struct job_settings *settings, const struct profile *profile)
{
    size_t rivals = 0;

    vector_for_each (event, &profile->events.events)
        rivals += event->name != NAME_NONE && event->is_chosen && !event->is_secondary;
    return rivals > 1 && job_event_choice(settings) == EVENTS_FIRST && !settings->read.is_off_cpu;
}

static void take_input(void *context, struct input_result *result)
{
    struct repetition_job *job = context;

    if (result->outcome.loss)
        return;
    job->readings[result->index].profile = *result->profile;
    profile_init(result->profile, job->job.names);
    if (!has_rival_events(job->job.settings, &job->readings[result->index].profile))
        sum_up(job, result->index, &result->outcome);
}

/* The first chosen event with a name that `other` has not chosen; or NAME_NONE. `other` may be NULL. */
static uint32_t lone_event(const struct profile *profile, const struct profile *other)
{
    vector_for_each (event, &profile->events.events) {
        if (event->is_chosen && event->name != NAME_NONE &&
            !(other && profile_has_chosen(other, event->name)))
            return event->name;
    }
    return NAME_NONE;
}

/* They follow the first input that names an event. */
static void sum_up_those_with_rivals(struct repetition_job *job)
{
    uint32_t wanted = NAME_NONE;

    for (size_t i = 0; i < job->job.settings->inputs.len; i++) {
        struct repetition_reading *reading = &job->readings[i];
        struct outcome *outcome = &job->job.results[i].outcome;

        if (!reading->is_summed && !outcome->loss && !outcome->refusal) {
            bool has_wanted = wanted && profile_has_chosen(&reading->profile, wanted);

            vector_for_each (event, &reading->profile.events.events)
                event->is_chosen &= !has_wanted || event->name == wanted || event->name == NAME_NONE;
            sum_up(job, i, outcome);
        }
        if (!wanted && reading->is_summed)
            wanted = lone_event(&reading->profile, NULL);
    }
}

/* Empty where it is not known, as of folded text. */
static struct slice what_is_counted(const struct repetition_job *job, size_t input,
                                    const struct profile *other)
{
    const struct format *format = job->job.results[input].format;

    if (format->event_label)
        return slice_from_string(format->title);
    return name_table_get(job->job.names, lone_event(&job->readings[input].profile, other));
}

static struct error *check_events(const struct repetition_job *job, size_t first, size_t second)
{
    const struct profile *a = &job->readings[first].profile, *b = &job->readings[second].profile;
    struct slice one = what_is_counted(job, first, b), other = what_is_counted(job, second, a);

    /* The filter may match `cycles` in one and `cycles:u` in the other. */
    if (slice_equal(one, other) || (job->job.settings->read.event_filter &&
                                    !profile_has_chosen(a, NAME_NONE) && !profile_has_chosen(b, NAME_NONE)))
        return NULL;
    one = one.len ? one : what_is_counted(job, first, NULL);
    other = other.len ? other : what_is_counted(job, second, NULL);
    return error_create(ERROR_FAILED,
                        "cannot compare '%.*s' in '%s' with '%.*s' in '%s'; if both hold one event, pick it "
                        "with --event-filter",
                        SLICE_ARGS(one), name_of(job, first), SLICE_ARGS(other), name_of(job, second));
}

static struct error *check_units(const struct repetition_job *job, size_t first, size_t second)
{
    struct unit_set a = profile_units(&job->readings[first].profile),
                    b = profile_units(&job->readings[second].profile);
    struct unit_set both = a;
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    unit_set_merge(&both, &b);
    if (!unit_set_is_mixed(&both))
        return NULL;
    if (unit_set_is_mixed(&b))
        return error_create(
            ERROR_FAILED,
            "cannot judge '%s', as it adds up different units; pick one event with --event-filter",
            name_of(job, second));
    weight_unit_describe(&text, a.first);
    buffer_printf(&text, " in '%s' with ", name_of(job, first));
    weight_unit_describe(&text, b.first);
    return error_create(
        ERROR_FAILED,
        "cannot compare different units: %s in '%s'; record them alike, or use --weight=samples",
        buffer_string(&text), name_of(job, second));
}

/* Holds each input against the first that names an event, and the first that has a unit. */
static struct error *check_likeness(struct repetition_job *job)
{
    size_t with_event = SIZE_MAX, with_unit = SIZE_MAX;
    struct error *error = NULL;

    job->unit = UNIT_OF_SAMPLES;
    job->counts_samples = true;
    for (size_t i = 0; i < job->job.settings->inputs.len && !error; i++) {
        const struct profile *profile = &job->readings[i].profile;

        if (!job->readings[i].is_summed)
            continue;
        if (what_is_counted(job, i, NULL).len) {
            with_event = MIN_OF(with_event, i);
            error = check_events(job, with_event, i);
        }
        if (profile_units(profile).first.kind != UNIT_UNKNOWN) {
            with_unit = MIN_OF(with_unit, i);
            error_keep_first(&error, check_units(job, with_unit, i));
            job->unit = profile_unit(profile);
        } else if (job->readings[i].repetition.total.weight &&
                   job->job.settings->read.weight != WEIGHT_SAMPLES) {
            job->counts_samples = false;
        }
    }
    return error;
}

/* Returns the worst of what it told. */
static enum severity tell_about_inputs(struct repetition_job *job)
{
    const struct job_settings *settings = job->job.settings;
    enum severity worst = job_tell_about_inputs(settings, job->job.results);
    CLEANUP(outcome_deinit) struct outcome notes = { 0 };

    for (size_t i = 0; i < settings->inputs.len; i++) {
        if (!job->readings[i].is_summed)
            continue;
        vector_for_each (note, &job->job.results[i].outcome.notes)
            outcome_note(&notes, note->kind, note->item, note->count);
    }

    enum severity of_notes = job_tell_notes(settings, &notes);
    if (job->readings[0].is_summed)
        job_tell_about_result(settings, &job->readings[0].profile, job->job.results[0].format,
                              notes.notes.len > 0);
    return MAX_OF(worst, of_notes);
}

static struct error *fill_sides(struct repetition_job *job)
{
    struct job_stats *stats = &job->job.stats;

    for (size_t i = 0; i < job->job.settings->inputs.len; i++) {
        struct repetition_reading *reading = &job->readings[i];

        if (!reading->is_summed) {
            vector_push(&job->left_out, name_of(job, i));
            continue;
        }
        tally_add(&stats->total,
                  (struct tally){ reading->repetition.total.weight, reading->repetition.total.samples });
        /* Only --stats looks at the sum, so it may overflow. */
        event_table_merge(&job->job.profile.events, &reading->profile.events);
        vector_push(&job->paths[side_of(job, i)], name_of(job, i));
        repetitions_add(&job->sides[side_of(job, i)], &reading->repetition);
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!job->sides[side].list.len)
            return error_create(ERROR_FAILED, "there is no verdict, as no repetition %s could be read whole",
                                side == SIDE_BEFORE ? "before" : "after");
    }
    return NULL;
}

enum exit_status repetition_job_read(struct repetition_job *job)
{
    struct error *error = job_read_apart(&job->job, take_input, job);

    if (!error) {
        sum_up_those_with_rivals(job);
        error = job->job.error;
    }
    if (error)
        return message_status(error, STATUS_NO_RESULT);
    if (tell_about_inputs(job) >= SEVERITY_WARNING && job->job.settings->is_strict)
        error = error_create(ERROR_FAILED, "no result is written, because of --strict");
    if (!error)
        error = check_likeness(job);
    if (!error)
        error = fill_sides(job);
    if (!error && job->left_out.len)
        message_error("the verdict lacks %zu of %zu repetitions", job->left_out.len,
                      job->job.settings->inputs.len);
    job->job.stats.merge_end = stage_mark_now();
    return message_status(error, job->left_out.len ? STATUS_INPUT_LOST : STATUS_OK);
}
