#include "cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "input/input.h"

/* For a shorter job, the progress line would only flicker. */
#define SECONDS_BEFORE_SHOWING 0.25
#define BAR_WIDTH 24

bool progress_is_possible(void)
{
    const char *terminal = getenv("TERM");

    return isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
}

void progress_init(struct progress *progress, const string_vector *paths)
{
    *progress = (struct progress){ .start = clock_seconds() };
    vector_for_each (path, paths) {
        uint64_t size = 0;

        if (!input_size(*path, &size) && (!strcmp(*path, "-") || !access(*path, F_OK))) {
            progress->total = 0;
            return;
        }
        progress->total += size;
    }
}

void progress_deinit(struct progress *progress)
{
    if (progress->is_drawn)
        fputs("\r\033[K", stderr);
}

static void append_size(struct buffer *line, double bytes)
{
    if (bytes >= 1e9)
        buffer_printf(line, "%.2f GB", bytes / 1e9);
    else
        buffer_printf(line, "%.1f MB", bytes / 1e6);
}

static void append_time(struct buffer *line, double seconds)
{
    unsigned long whole = (unsigned long)MIN_OF(seconds + 0.5, 1e9);

    buffer_printf(line, "%lu:%02lu", whole / 60, whole % 60);
}

void progress_show(struct progress *progress, uint64_t done)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    double elapsed = clock_seconds() - progress->start;
    double share = progress->total ? MIN_OF((double)done / (double)progress->total, 1.0) : 0;
    struct winsize window = { 0 };

    /* Until bytes arrive, the program before the pipe may be using the terminal. */
    if (elapsed < SECONDS_BEFORE_SHOWING || !done)
        return;
    if (progress->total) {
        buffer_append_byte(&line, '[');
        for (int i = 0; i < BAR_WIDTH; i++)
            buffer_append_byte(&line, i < share * BAR_WIDTH ? '#' : '.');
        buffer_printf(&line, "] %3d%%  ", (int)(share * 100));
    }
    append_size(&line, (double)done);
    buffer_append_string(&line, "  ");
    append_size(&line, (double)done / elapsed);
    buffer_append_string(&line, "/s  ");
    append_time(&line, progress->total ? elapsed / share - elapsed : elapsed);
    buffer_append_string(&line, progress->total ? " left" : " so far");

    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K",
            SLICE_ARGS(slice_head(buffer_slice(&line), window.ws_col ? window.ws_col - 1U : line.len)));
    progress->is_drawn = true;
}
