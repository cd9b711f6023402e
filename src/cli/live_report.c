#include "cli/live_report.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"

/* Ctrl-C reaches perf too, which then writes what it has left and closes the pipe. */
#define SECONDS_FOR_THE_REST 2.0

static atomic_bool is_interrupted;

static void note_interrupt(int number)
{
    is_interrupted = true;
}

static struct error *write_so_far(struct live_report *live, bool is_final)
{
    CLEANUP(profile_deinit) struct profile profile;
    struct error *error = job_take_snapshot(live->job, &profile);

    if (error)
        return error;
    live_report_end(live);
    live->output->is_redrawn = !is_final;
    return live->write(live->context, &profile, live->output, is_final);
}

static void draw(struct live_report *live)
{
    live->output->way_to_rest = "Ctrl-C ends";
    /* An error that persists is reported with the final table. */
    error_destroy(write_so_far(live, false));
    live->output->is_redrawn = false;
    buffer_append_string(&live->output->text, live->output->is_terminal ? "" : "\n");
    output_file_flush(live->output);
}

/* The workers may wait for the input for ever, so they are not joined. */
static _Noreturn void end_now(struct live_report *live)
{
    struct error *error = write_so_far(live, true);

    if (!error)
        error = output_file_commit(live->output);
    output_file_deinit(live->output);
    _exit((int)message_status(error, STATUS_OK));
}

static void tick(void *context)
{
    struct live_report *live = context;
    double now = clock_seconds();

    if (is_interrupted && live->interrupted_at == 0)
        live->interrupted_at = now;
    if (is_interrupted && now > live->interrupted_at + SECONDS_FOR_THE_REST)
        end_now(live);
    if (live->redraws && !is_interrupted && now >= live->next_drawing) {
        live->next_drawing = now + 1;
        draw(live);
    }
}

void live_report_start(struct live_report *live, const struct writer *writer)
{
    live->redraws = writer->can_redraw && output_is_standard(live->job->settings->output);
    live->next_drawing = clock_seconds() + 1;
    live->job->tick = tick;
    live->job->tick_context = live;
    signal(SIGINT, note_interrupt);
}

void live_report_end(struct live_report *live)
{
    if (live->redraws)
        output_file_clear_screen(live->output);
}
