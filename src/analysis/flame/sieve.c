#include "analysis/flame/sieve.h"

#include "base/threshold.h"

#define SPANS_BETWEEN_SHAKES THRESHOLD(100000, 10)
/* So many frames stay, however long their names are. */
#define FRAMES_BEYOND_BUDGET 1000
/* A narrower frame has no label, in a picture of the usual width. */
#define LEAST_LABELLED_SHARE 0.02
#define LABEL_COST 40

/* A grade of ranks is a float's exponent and seven more bits, so they are under 1% apart. */
#define GRADE_SHIFT 16
#define GRADE_COUNT 32768

struct sieved_name {
    uint32_t drawn, listed; /* its costs; 0 until they are needed */
    uint32_t best_grade;    /* of its spans, while shaking */
};

struct grade {
    uint64_t cost, frames;
};

void flame_sieve_init(struct flame_sieve *sieve, const struct name_table *names,
                      const struct flame_options *options, struct flame_span all, uint64_t weight_step)
{
    *sieve = (struct flame_sieve){
        .names = names,
        .options = options,
        .before_scale = options->comparison ? options->before_scale : 0,
        .weight_step = MAX_OF(weight_step, 1),
        .next_shake = options->is_least_exact ? 0 : SPANS_BETWEEN_SHAKES,
        .by_name = memory_zeroed(name_table_count(names), sizeof(*sieve->by_name)),
    };
    sieve->total = flame_sieve_width(sieve, all);
    /* A frame of exactly that share stays, whichever way the product is rounded. */
    sieve->least_drawn = sieve->total * options->least_share * (1 - 1e-12);
    sieve->least_width = options->is_least_exact ? sieve->least_drawn : 0;
}

void flame_sieve_deinit(struct flame_sieve *sieve)
{
    mapped_vector_deinit(&sieve->spans);
    free(sieve->by_name);
}

union rank_bits {
    float rank;
    uint32_t bits;
};

static uint32_t grade_of(const struct flame_sieve *sieve, struct flame_span span)
{
    double rank = flame_rank(flame_sieve_width(sieve, span), span.depth);
    union rank_bits rounded = { .rank = (float)rank };

    /* Rounding must not lift it into the next grade. */
    return (rounded.bits - (rounded.rank > rank)) >> GRADE_SHIFT;
}

/* The least rank down to which the frames fit the budget. */
static double least_within(const struct grade *grades, uint64_t budget)
{
    struct grade sum = { 0 };

    for (uint32_t grade = GRADE_COUNT; grade-- > 0;) {
        sum.cost += grades[grade].cost;
        sum.frames += grades[grade].frames;
        if (sum.cost > budget && sum.frames > FRAMES_BEYOND_BUDGET)
            return (union rank_bits){ .bits = (grade + 1) << GRADE_SHIFT }.rank;
    }
    return 0;
}

static size_t digits_of(uint64_t number)
{
    size_t digits = 1;

    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

static size_t weights_cost(struct flame_span span, uint64_t step)
{
    return digits_of(span.weight / step) + (span.before ? digits_of(span.before / step) : 0);
}

static struct sieved_name *name_of(const struct flame_sieve *sieve, uint32_t id)
{
    struct sieved_name *name = &sieve->by_name[id];

    if (!name->listed) {
        struct flame_cost cost = sieve->options->name_cost(name_table_get(sieve->names, id));

        name->drawn = (uint32_t)cost.drawn;
        name->listed = (uint32_t)cost.listed;
    }
    return name;
}

static double least_listed_rank(const struct flame_sieve *sieve)
{
    CLEANUP(memory_release) struct grade *grades = memory_zeroed(GRADE_COUNT, sizeof(*grades));

    vector_for_each (span, &sieve->spans) {
        struct sieved_name *name = name_of(sieve, span->name);
        uint32_t grade = grade_of(sieve, *span);

        /* Most frames have a weight of their own too, or a rest. */
        grades[grade].cost += sieve->options->frame_cost.listed + 2 * weights_cost(*span, sieve->weight_step);
        grades[grade].frames++;
        name->best_grade = MAX_OF(name->best_grade, grade);
    }
    vector_for_each (span, &sieve->spans) {
        struct sieved_name *name = &sieve->by_name[span->name];

        grades[name->best_grade].cost += name->best_grade ? name->listed : 0;
        name->best_grade = 0;
    }
    return least_within(grades, sieve->options->budget.listed);
}

void flame_sieve_shake(struct flame_sieve *sieve)
{
    if (sieve->options->is_least_exact)
        return;

    double least = least_listed_rank(sieve);
    size_t kept = 0;

    sieve->least_rank = MAX_OF(sieve->least_rank, least);
    vector_for_each (span, &sieve->spans) {
        if (flame_sieve_takes(sieve, *span))
            sieve->spans.items[kept++] = *span;
    }
    sieve->spans.len = kept;
    sieve->next_shake = kept + MAX_OF(kept, SPANS_BETWEEN_SHAKES);
}

double flame_sieve_least_drawn_rank(const struct flame_sieve *sieve)
{
    if (sieve->options->is_least_exact)
        return 0;

    CLEANUP(memory_release) struct grade *grades = memory_zeroed(GRADE_COUNT, sizeof(*grades));

    vector_for_each (span, &sieve->spans) {
        double width = flame_sieve_width(sieve, *span);
        if (width < sieve->least_drawn)
            continue;

        struct grade *grade = &grades[grade_of(sieve, *span)];
        size_t name = name_of(sieve, span->name)->drawn;

        grade->cost += sieve->options->frame_cost.drawn + name + weights_cost(*span, 1) +
                       (width >= sieve->total * LEAST_LABELLED_SHARE ? LABEL_COST + name : 0);
        grade->frames++;
    }
    return least_within(grades, sieve->options->budget.drawn);
}
