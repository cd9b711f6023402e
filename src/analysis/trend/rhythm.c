#include "analysis/trend/rhythm.h"

#include <math.h>

#define PERIOD_MAX 24
/* The F of an analysis of variance. Chance gives a week this about 3 times in 100. */
#define LEAST_CONTRAST 3
#define LEAST_FACTOR 0.05

void rhythm_init(struct rhythm *rhythm, const struct grid *grid)
{
    rhythm->factors = memory_zeroed(grid->times.len, sizeof(*rhythm->factors));
}

void rhythm_deinit(struct rhythm *rhythm)
{
    free(rhythm->factors);
}

void rhythm_clear(struct rhythm *rhythm, const struct grid *grid)
{
    for (size_t time = 0; time < grid->times.len; time++)
        rhythm->factors[time] = 1;
    rhythm->spent_freedom = 0;
}

bool rhythm_learn(struct rhythm *rhythm, const struct regression *regression)
{
    const struct grid *grid = regression->panel->grid;
    double residuals[PERIOD_MAX] = { 0 }, fits[PERIOD_MAX] = { 0 }, squares = 0, explained = 0, phases = 0;

    for (size_t time = 0; time < grid->times.len; time++) {
        const struct instant *instant = &regression->instants[time];

        if (instant->weight == 0 || instant->fit < LEAST_FACTOR)
            continue;
        residuals[grid->phases.items[time]] += instant->weight * instant->residual;
        fits[grid->phases.items[time]] += instant->weight * instant->fit;
        squares += instant->weight * instant->residual * instant->residual / instant->fit;
    }
    for (size_t phase = 0; phase < grid->period; phase++) {
        phases += fits[phase] > 0;
        explained += fits[phase] > 0 ? residuals[phase] * residuals[phase] / fits[phase] : 0;
    }

    double times = (double)regression->time_count;
    if (rhythm->spent_freedom == 0 &&
        (phases < 2 || times < 2 * phases ||
         explained * (times - phases - 1) <= LEAST_CONTRAST * (phases - 1) * fmax(squares - explained, 1e-6)))
        return false;
    for (size_t time = 0; time < grid->times.len; time++) {
        uint32_t phase = grid->phases.items[time];

        if (fits[phase] > 0)
            rhythm->factors[time] *= fmax(1 + residuals[phase] / fits[phase], LEAST_FACTOR);
    }
    rhythm->spent_freedom = fmax(phases - 1, rhythm->spent_freedom);
    return true;
}
