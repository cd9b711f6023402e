#include "support/fold_text.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profile/stack_walk.h"

static void describe_stacks(struct buffer *out, struct profile *profile)
{
    profile_merge_frames(profile, 0);
    profile_choose_events(profile, EVENTS_APART);

    struct error *error = profile_select(profile, EVENTS_APART);
    struct stack_walk walk;

    if (error) {
        buffer_append_string(out, error->message);
        error_destroy(error);
        return;
    }
    stack_walk_init(&walk, &profile->tree, profile->names, profile->top);
    while (stack_walk_next(&walk)) {
        vector_for_each (frame, &walk.frames) {
            buffer_append(out, name_table_get(profile->names, *frame));
            buffer_append_byte(out, frame == vector_last(&walk.frames) ? ' ' : ';');
        }
        buffer_printf(out, "%" PRIu64 "\n", stack_tree_tally(&profile->tree, walk.node)->weight);
    }
    stack_walk_deinit(&walk);
}

static void describe(void *context, struct input_result *result)
{
    struct folding *folding = context;
    const struct outcome *outcome = &result->outcome;

    if (outcome->refusal) {
        buffer_append_string(&folding->outcome, "refused\n");
        return;
    }
    buffer_printf(&folding->outcome, "%" PRIu64 " lines, %" PRIu64 " warnings\n", outcome->lines,
                  outcome->warning_count);
    for (size_t i = 0; i < MIN_OF(outcome->warning_count, WARNINGS_KEPT); i++)
        buffer_printf(&folding->outcome, "%" PRIu64 ": %s\n", outcome->warnings[i].line,
                      outcome->warnings[i].problem);
    if (outcome->loss)
        buffer_printf(&folding->outcome, "%" PRIu64 ": %s\n", outcome->loss->line, outcome->loss->message);
    describe_stacks(&folding->stacks, result->profile);
}

struct folding fold_text(struct slice text, struct engine_job job)
{
    static const struct read_options defaults;
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    struct folding folding = { 0 };
    int fd = memfd_create("input", 0);

    if (fd < 0 || write(fd, text.data, text.len) != (ssize_t)text.len)
        abort();
    buffer_printf(&path, "/proc/self/fd/%d", fd);

    const char *paths[] = { buffer_string(&path) };
    job.paths = paths;
    job.path_count = 1;
    job.options = job.options ? job.options : &defaults;
    job.names = name_table_create();
    job.finished = describe;
    job.context = &folding;
    if (engine_run(&job))
        abort();
    name_table_destroy(job.names);
    close(fd);
    return folding;
}

void folding_deinit(struct folding *folding)
{
    buffer_deinit(&folding->stacks);
    buffer_deinit(&folding->outcome);
}
