#include "analysis/flame_sieve.h"

#include "base/threshold.h"

/* A browser stays quick with a picture of this size. The costs are estimates, in its bytes. */
#define DRAWN_BUDGET (4 * MIB)
#define DRAWN_FRAME_COST 120
#define KEPT_BUDGET (3 * MIB)
#define KEPT_FRAME_COST 20

#define SPANS_BETWEEN_SHAKES THRESHOLD(100000, 10)

/* A grade of widths is a float's exponent and three more bits, so they are about a tenth apart. */
#define GRADE_SHIFT 20
#define GRADE_COUNT 2048

void flame_sieve_init(struct flame_sieve *sieve, const struct name_table *names,
                      const struct flame_options *options, struct flame_span all)
{
    *sieve = (struct flame_sieve){
        .names = names,
        .before_scale = options->comparison ? options->before_scale : 0,
        .next_shake = options->is_least_exact ? 0 : SPANS_BETWEEN_SHAKES,
    };
    /* A frame of exactly that share stays, whichever way the product is rounded. */
    sieve->least_drawn = flame_sieve_width(sieve, all) * options->least_share * (1 - 1e-12);
    sieve->least_listed = options->is_least_exact ? sieve->least_drawn : 0;
    sieve->visible = sieve->least_drawn * 20;
}

void flame_sieve_deinit(struct flame_sieve *sieve)
{
    mapped_vector_deinit(&sieve->spans);
}

union width_bits {
    float width;
    uint32_t bits;
};

static uint32_t grade_of(double width)
{
    return (union width_bits){ .width = (float)width }.bits >> GRADE_SHIFT;
}

/* The least width down to which the frames fit the budget. Grade 0 holds those with no width. */
static double least_within(const uint64_t *costs, uint64_t budget)
{
    uint64_t sum = 0;

    for (uint32_t grade = GRADE_COUNT - 1; grade; grade--) {
        if ((sum += costs[grade]) > budget)
            return (union width_bits){ .bits = (grade + 1) << GRADE_SHIFT }.width;
    }
    return 0;
}

static void fit_budgets(struct flame_sieve *sieve)
{
    CLEANUP(memory_release) uint16_t *widest = memory_zeroed(name_table_count(sieve->names), sizeof(*widest));
    uint64_t drawn[GRADE_COUNT] = { 0 }, kept[GRADE_COUNT] = { 0 };

    vector_for_each (span, &sieve->spans) {
        double width = flame_sieve_width(sieve, *span);
        uint32_t grade = grade_of(width);

        kept[grade] += KEPT_FRAME_COST;
        widest[span->name] = (uint16_t)MAX_OF(widest[span->name], grade);
        if (width >= sieve->least_drawn)
            drawn[grade] += DRAWN_FRAME_COST + name_table_get(sieve->names, span->name).len;
    }
    for (uint32_t name = 0; name < name_table_count(sieve->names); name++)
        kept[widest[name]] += KEPT_FRAME_COST + name_table_get(sieve->names, name).len;

    double least_drawn = least_within(drawn, DRAWN_BUDGET), least_kept = least_within(kept, KEPT_BUDGET);
    sieve->least_drawn = MAX_OF(sieve->least_drawn, MIN_OF(least_drawn, sieve->visible));
    sieve->least_listed = MAX_OF(sieve->least_listed, MIN_OF(least_kept, sieve->least_drawn));
}

void flame_sieve_shake(struct flame_sieve *sieve)
{
    size_t kept = 0;

    if (!sieve->next_shake)
        return;
    fit_budgets(sieve);
    vector_for_each (span, &sieve->spans) {
        if (flame_sieve_width(sieve, *span) >= sieve->least_listed)
            sieve->spans.items[kept++] = *span;
    }
    sieve->spans.len = kept;
    sieve->next_shake = kept + MAX_OF(kept, SPANS_BETWEEN_SHAKES);
}
