#include "cli/folder_sides.h"

#include "analysis/verdict/pool.h"
#include "cli/folder_input.h"
#include "store/folder_profile.h"
#include "store/history/file_sums.h"

static const char *const side_names[SIDE_COUNT] = { "before", "after" };

struct folder_sides {
    struct repetition_job *job;
    const struct job_settings *settings;
    struct folder folders[SIDE_COUNT];
    size_t folder_count;
    struct selection selections[SIDE_COUNT];
};

static void folder_sides_deinit(struct folder_sides *sides)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        selection_deinit(&sides->selections[side]);
    for (size_t i = 0; i < sides->folder_count; i++)
        folder_close(&sides->folders[i]);
}

condition_vector folder_side_conditions(const struct job_settings *settings, const condition_vector *own)
{
    condition_vector all = { 0 };

    vector_for_each (condition, &settings->where)
        vector_push(&all, *condition);
    vector_for_each (condition, own)
        vector_push(&all, *condition);
    return all;
}

/* One folder is opened once, so that both sides see the same state while a batch runs. */
static struct error *select_side(struct folder_sides *sides, enum side side, const condition_vector *own)
{
    const string_vector *inputs = &sides->settings->inputs;
    struct error *error = NULL;

    if (side < inputs->len)
        error =
            folder_input_open(&sides->folders[sides->folder_count++], inputs->items[side], sides->settings);
    if (error)
        return error;

    condition_vector conditions = folder_side_conditions(sides->settings, own);
    error = folder_input_select(&sides->selections[side], &sides->folders[sides->folder_count - 1],
                                &conditions, sides->settings);
    vector_deinit(&conditions);
    return error;
}

static bool has_event(const struct selection *selection, struct slice name)
{
    vector_for_each (event, &selection->events) {
        if (slice_equal(event->name, name))
            return true;
    }
    return false;
}

/* The sides may have different defaults. Of the events that both have, that with most samples before counts.
 */
static struct error *agree_on_event(struct folder_sides *sides)
{
    struct selection *before = &sides->selections[SIDE_BEFORE], *after = &sides->selections[SIDE_AFTER];

    if (sides->settings->read.event_filter || !before->events.len || !after->events.len)
        return NULL;
    vector_for_each (common, &before->events) {
        if (!has_event(after, common->name))
            continue;
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            vector_for_each (event, &sides->selections[side].events)
                event->is_chosen = slice_equal(event->name, common->name);
        }
        return NULL;
    }
    return error_create(ERROR_FAILED,
                        "cannot compare '%.*s' before with '%.*s' after; the sides have no event in common",
                        SLICE_ARGS(before->events.items[0].name), SLICE_ARGS(after->events.items[0].name));
}

struct side_reading {
    struct repetition_job *job;
    struct pool *pool;
};

static void add_file(void *context, size_t file, const struct repetition *sums, bool counts_samples)
{
    struct side_reading *reading = context;

    pool_add(reading->pool, sums);
    reading->job->counts_samples &= counts_samples;
    tally_add(&reading->job->job.stats.total, (struct tally){ sums->total.weight, sums->total.samples });
}

static struct error *read_side(struct folder_sides *sides, enum side side)
{
    struct repetition_job *job = sides->job;
    const struct selection *selection = &sides->selections[side];
    struct shape shape;
    struct visit visit = folder_input_visit(&shape, selection->folder, job->job.names, sides->settings);
    struct side_reading reading = { job, job->sides[side].pool = memory_new(struct pool) };
    struct error *error =
        file_sums_visit(selection, visit, &(struct file_summing){ add_file, &reading, &job->sides[side] });

    if (!error && job->keeps_stacks)
        error = folder_profile_add(&job->stacks[side], selection, visit, 0);
    if (!error && job->keeps_stacks)
        error = profile_select(&job->stacks[side], EVENTS_JOINED);
    vector_for_each (file, &selection->files) {
        if ((*file)->loss)
            vector_push(&job->left_out,
                        name_table_get(job->job.names,
                                       name_table_intern(job->job.names, slice_from_string((*file)->path)))
                            .data);
    }
    vector_for_each (event, &selection->events)
        event_table_find(&job->job.profile.events, NAME_NONE, (struct position){ 0 })->seen += event->samples;
    return error;
}

/* Conditions on labels may take different samples from one file. */
static size_t count_shared_files(const struct folder_sides *sides, const condition_vector *conditions)
{
    const struct selection *before = &sides->selections[SIDE_BEFORE], *after = &sides->selections[SIDE_AFTER];
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    size_t count = 0, key;

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        vector_for_each (condition, &conditions[side]) {
            if (!keys_find(&before->folder->state.facts.layout, condition->key, &key))
                return 0;
        }
    }
    vector_for_each (file, &before->files)
        id_map_intern(&seen, (uintptr_t)*file, 1);
    vector_for_each (file, &after->files)
        count += id_map_get(&seen, (uintptr_t)*file);
    return count;
}

static enum severity tell(struct folder_sides *sides, const condition_vector *conditions)
{
    const struct selection *selections[] = { &sides->selections[SIDE_BEFORE],
                                             &sides->selections[SIDE_AFTER] };
    size_t shared = count_shared_files(sides, conditions);
    struct weight_unit unit;
    enum severity worst = folder_input_tell_of_shares(selections, SIDE_COUNT, sides->settings, &unit);
    struct name_table *names = sides->job->job.names;

    sides->job->unit =
        (struct weight_unit){ unit.kind, name_table_get(names, name_table_intern(names, unit.name)) };
    if (!shared)
        return worst;
    (sides->settings->is_strict ? message_error : message_warning)(
        "%zu file%s on both sides, which hides changes; give conditions that exclude each other", shared,
        shared == 1 ? " is" : "s are");
    return MAX_OF(worst, SEVERITY_WARNING);
}

enum exit_status folder_sides_read(struct repetition_job *job, const condition_vector *conditions)
{
    CLEANUP(folder_sides_deinit) struct folder_sides sides = { job, job->job.settings };
    struct error *error = NULL;

    job->job.stats.start = stage_mark_now();
    job->counts_samples = true;
    for (enum side side = 0; side < SIDE_COUNT && !error; side++)
        error = select_side(&sides, side, &conditions[side]);
    if (!error)
        error = agree_on_event(&sides);
    for (enum side side = 0; side < SIDE_COUNT && !error; side++)
        error = read_side(&sides, side);
    job->job.stats.read_end = job->job.stats.merge_end = stage_mark_now();
    if (error)
        return message_status(error, STATUS_NO_RESULT);

    enum severity worst = tell(&sides, conditions);
    if (worst >= SEVERITY_WARNING && sides.settings->is_strict)
        error = error_create(ERROR_FAILED, "no result is written, because of --strict");
    for (enum side side = 0; side < SIDE_COUNT && !error; side++) {
        if (!repetitions_count(&job->sides[side]))
            error = error_create(ERROR_FAILED, "there is no verdict, as no file %s has samples that count",
                                 side_names[side]);
    }
    return message_status(error, worst == SEVERITY_LOSS ? STATUS_INPUT_LOST : STATUS_OK);
}
