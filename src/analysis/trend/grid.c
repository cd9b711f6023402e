#include "analysis/trend/grid.h"

#include <time.h>

#define DAYS_IN_WEEK 7
#define HOURS_IN_DAY 24

/* Skips what is no digit, and takes a number of exactly so many. */
static bool take_digits(struct slice *text, size_t count, int *number)
{
    while (text->len && !is_digit(text->data[0]))
        *text = slice_skip(*text, 1);
    *number = 0;
    for (size_t i = 0; i < count; i++) {
        if (i >= text->len || !is_digit(text->data[i]))
            return false;
        *number = *number * 10 + text->data[i] - '0';
    }
    *text = slice_skip(*text, count);
    return true;
}

/* Of a value such as 2026-12-20, 20261220 or 2026-12-20T13:30. The hour is -1 if there is none. */
static bool read_date(struct slice text, int *weekday, int *hour)
{
    int year, month, day;

    if (!take_digits(&text, 4, &year) || !take_digits(&text, 2, &month) || !take_digits(&text, 2, &day) ||
        year < 1970 || month < 1 || month > 12 || day < 1 || day > 31)
        return false;

    struct tm date = { .tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day };
    timegm(&date);
    *weekday = date.tm_wday;
    if (!take_digits(&text, 2, hour) || *hour >= HOURS_IN_DAY)
        *hour = -1;
    return true;
}

/* Values that are no dates may still count days. A rhythm is used only if the samples show it. */
static void find_phases(struct grid *grid)
{
    int weekday = 0, hour = 0;
    bool are_dates = true;
    size_t new_days = 0;

    for (size_t i = 0; i < grid->times.len && are_dates; i++) {
        int earlier = weekday;

        are_dates = read_date(grid->times.items[i], &weekday, &hour);
        new_days += !i || weekday != earlier || hour < 0;
    }
    grid->period = are_dates && 2 * new_days <= grid->times.len ? HOURS_IN_DAY : DAYS_IN_WEEK;
    for (size_t i = 0; i < grid->times.len; i++) {
        if (!are_dates || !read_date(grid->times.items[i], &weekday, &hour))
            weekday = (int)(i % DAYS_IN_WEEK);
        vector_push(&grid->phases, (uint32_t)(grid->period == HOURS_IN_DAY ? MAX_OF(hour, 0) : weekday));
    }
}

void grid_complete(struct grid *grid)
{
    for (uint32_t i = 0; i < grid->cells.len; i++) {
        if (!i || grid->cells.items[i].place != grid->cells.items[i - 1].place)
            vector_push(&grid->place_starts, i);
    }
    vector_push(&grid->place_starts, (uint32_t)grid->cells.len);
    find_phases(grid);
}

void grid_deinit(struct grid *grid)
{
    vector_deinit(&grid->times);
    vector_deinit(&grid->places);
    vector_deinit(&grid->cells);
    vector_deinit(&grid->place_starts);
    vector_deinit(&grid->phases);
}

bool grid_can_show_change(const struct grid *grid)
{
    CLEANUP(memory_release) bool *is_seen = memory_zeroed(grid->times.len, sizeof(*is_seen));
    size_t times = 0, cells = 0;

    for (size_t place = 0; place < grid->places.len; place++) {
        const struct cell *first = &grid->cells.items[grid->place_starts.items[place]];
        const struct cell *end = &grid->cells.items[grid->place_starts.items[place + 1]];
        size_t stay = 0;

        for (const struct cell *cell = first; cell < end; cell++)
            stay += cell->weight > 0;
        for (const struct cell *cell = first; cell < end && stay > 1; cell++) {
            times += cell->weight && !is_seen[cell->time];
            is_seen[cell->time] |= cell->weight > 0;
        }
        cells += stay > 1 ? stay : 0;
    }
    return times >= 2 * FEWEST_TIMES_ON_SIDE && cells >= 2 * FEWEST_CELLS_ON_SIDE;
}
