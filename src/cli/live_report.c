#include "cli/live_report.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/keyboard.h"
#include "output/units.h"

/* Ctrl-C reaches perf too, which then writes what it has left and closes the pipe. */
#define SECONDS_FOR_THE_REST 2.0
/* Until samples come, the program before this one may yet ask for a password. */
#define SECONDS_FOR_A_PROMPT 3.0
#define SECONDS_UNTIL_STALE 3.0

static atomic_bool is_interrupted;

static void note_interrupt(int number)
{
    is_interrupted = true;
}

/* It has no line end, so that it can take the screen's last line. */
static void append_status(struct live_report *live, double now)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    uint64_t window = live->job->settings->window;
    double silence = now - live->last_arrival;

    buffer_append_string(&line, live->has_keyboard ? "q quits" : "Ctrl-C quits");
    if (silence >= SECONDS_UNTIL_STALE)
        buffer_printf(&line, "; no samples for %.0f s", silence);
    if (window) {
        buffer_append_string(&line, "; the last ");
        units_append_duration(&line, window);
    }
    buffer_append(&live->output->text,
                  text_head(buffer_slice(&line), live->size.columns ? live->size.columns - 1 : SIZE_MAX));
}

static void draw(struct live_report *live, double now)
{
    CLEANUP(profile_deinit) struct profile profile;
    struct output_file *output = live->output;
    struct error *error = job_take_snapshot(live->job, &profile);

    if (!error) {
        output_file_clear_screen(output);
        output->way_to_rest = "a taller window shows more";
        output->is_redrawn = true;
        error = live->write(live->context, &profile, output, false);
        output->is_redrawn = false;
        if (output->is_terminal)
            append_status(live, now);
        else
            buffer_append_byte(&output->text, '\n');
        output_file_flush(output);
    }
    /* An error that persists is reported with the final table. */
    error_destroy(error);
}

/* Gives the terminal back, cleared for the final messages and table. */
static void end_ticks(void *context)
{
    struct live_report *live = context;

    keyboard_release();
    if (live->has_drawn)
        output_file_clear_screen(live->output);
}

/* The workers may wait for the input for ever, so they are not joined. */
static _Noreturn void end_now(struct live_report *live)
{
    struct profile profile;
    struct error *error = job_take_snapshot(live->job, &profile);

    end_ticks(live);
    if (!error)
        error = live->write(live->context, &profile, live->output, true);
    if (!error)
        error = output_file_commit(live->output);
    output_file_deinit(live->output);
    _exit((int)message_status(error, STATUS_OK));
}

static void note_arrivals(struct live_report *live, double now)
{
    uint64_t arrivals = live->job->arrivals;

    if (arrivals != live->arrivals)
        live->last_arrival = now;
    live->arrivals = arrivals;
}

/* False while the terminal is another program's. */
static bool watch_keys(struct live_report *live, double now)
{
    int terminal = live->output->fd;

    if (!live->has_keyboard && !live->arrivals) {
        if (keyboard_is_in_use(terminal))
            return false;
        if (now < live->last_arrival + SECONDS_FOR_A_PROMPT)
            return true;
    }
    live->has_keyboard = true;
    if (keyboard_has_pressed(terminal, 'q') && !keyboard_interrupt_pipeline(terminal))
        end_now(live);
    return true;
}

static void tick(void *context)
{
    struct live_report *live = context;
    double now = clock_seconds();

    if (is_interrupted && live->interrupted_at == 0)
        live->interrupted_at = now;
    if (is_interrupted && now > live->interrupted_at + SECONDS_FOR_THE_REST)
        end_now(live);
    note_arrivals(live, now);
    if (!live->redraws || is_interrupted || (live->output->is_terminal && !watch_keys(live, now)))
        return;

    struct window_size size = output_file_window(live->output);
    bool is_resized =
        live->has_drawn && (size.lines != live->size.lines || size.columns != live->size.columns);
    if (is_resized || now >= live->next_drawing) {
        live->next_drawing = now + 1;
        live->size = size;
        live->has_drawn = true;
        draw(live, now);
    }
}

void live_report_start(struct live_report *live, const struct writer *writer)
{
    live->redraws = writer->can_redraw && output_is_standard(live->job->settings->output);
    live->last_arrival = clock_seconds();
    live->next_drawing = live->last_arrival + 1;
    live->job->tick = tick;
    live->job->end_ticks = end_ticks;
    live->job->tick_context = live;
    signal(SIGINT, note_interrupt);
}
