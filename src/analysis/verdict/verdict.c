#include "analysis/verdict/verdict.h"

#include <math.h>

#include "analysis/multiplicity.h"
#include "analysis/verdict/evidence.h"
#include "analysis/verdict/moves.h"
#include "analysis/verdict/pace.h"
#include "base/hash.h"

/* Of the chance of a false alarm. The functions share the rest. */
#define TOTAL_PART 0.25
/* Regular sampling of a long stretch of work varies less than independent samples do. So repetitions are
 * believed to agree as well as they seem to, but no better than so many independent samples would. */
#define SAMPLES_OF_LEAST_ERROR 16
/* Beside a single repetition, fewer degrees than this would let no change be found. */
#define FEWEST_USEFUL_DEGREES 3

/* Callers are many, overlap, and mostly change with one function below them. So a total counts in the family
 * like an own weight of a quarter of its share, and no more than this. */
#define MOST_TOTAL_STANDING 0.04

struct judge {
    struct verdict *verdict;
    struct series_table table;
    enum scale scale;
    struct moderation moderation; /* of the shares, or of the paced weights */
    struct test_family family;
    struct critical_cache cache;
};

static uint64_t fingerprint(const struct series *series)
{
    return hash_slice(
        (struct slice){ (const char *)series->on[SCALE_WEIGHT], sizeof(series->on[SCALE_WEIGHT]) });
}

static double standing_of(const struct series *series)
{
    double share = series_mean(series, SCALE_SHARE) / 100;

    return series->has_callees ? fmin(share / 4, MOST_TOTAL_STANDING) : share;
}

/* Equal series are one test: a leaf's own and total weight, or the totals of a chain of callers. */
static void count_tests(struct judge *judge)
{
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    uint32_t count = 1;

    id_map_intern(&seen, fingerprint(&judge->table.total), count);
    /* Own weights come first, as they stand higher than an equal total. */
    for (int pass = 0; pass < 2; pass++) {
        vector_for_each (function, &judge->table.functions) {
            const struct series *series = pass ? &function->total : &function->own;

            count++;
            if (standing_of(series) > 0 && id_map_intern(&seen, fingerprint(series), count) == count)
                test_family_add(&judge->family, standing_of(series));
        }
    }
}

static bool is_whole(const struct judge *judge, const struct series *series)
{
    return series->samples == judge->table.total.samples &&
           fingerprint(series) == fingerprint(&judge->table.total);
}

static double tail_for(const struct judge *judge, const struct series *series)
{
    const struct verdict_options *options = &judge->verdict->options;
    double tail = (100 - options->confidence) / 200, total_part = options->judges_shares ? 0 : TOTAL_PART;

    if (is_whole(judge, series))
        return tail * TOTAL_PART;
    return tail * (1 - total_part) * test_family_part(&judge->family, standing_of(series));
}

static struct evidence gather(const struct judge *judge, const struct series *series)
{
    bool is_sampling = judge->verdict->basis != BASIS_REPETITIONS;
    bool is_moderated = judge->scale == SCALE_SHARE && !is_whole(judge, series);
    struct evidence evidence = {
        .trials[TRIAL_DIRECT] = series_change(series, judge->scale, is_moderated ? &judge->moderation : NULL),
        .least_error = series_sampling_error(&judge->table, series, judge->scale,
                                             is_sampling ? INFINITY : SAMPLES_OF_LEAST_ERROR),
        .tail = tail_for(judge, series),
        .before = series->on[judge->scale][SIDE_BEFORE].mean,
    };

    if (is_sampling && evidence.trials[TRIAL_DIRECT].freedom < FEWEST_USEFUL_DEGREES)
        evidence.trials[TRIAL_DIRECT].freedom = INFINITY;
    if (judge->scale == SCALE_WEIGHT)
        evidence.trials[TRIAL_PAIRED] = series_paired_change(series);
    if (pace_is_known(series))
        evidence.trials[TRIAL_PACED] = pace_change(series, &judge->moderation);
    return evidence;
}

static struct change judge_series(struct judge *judge, const struct series *series)
{
    struct change change = { .before = series->on[judge->scale][SIDE_BEFORE].mean,
                             .after = series->on[judge->scale][SIDE_AFTER].mean,
                             .low = -INFINITY,
                             .high = INFINITY,
                             .margin = INFINITY,
                             .reach = INFINITY };

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        change.weights[side] = series->on[SCALE_WEIGHT][side].mean;
        change.shares[side] = series->on[SCALE_SHARE][side].mean;
    }
    if (judge->verdict->basis == BASIS_NONE)
        return change;

    struct evidence evidence = gather(judge, series);
    struct interval interval = evidence_interval(&evidence, &judge->cache);
    change.low = fmax(interval.low, -change.before);
    change.high = interval.high;
    change.margin = interval.margin;
    change.reach = evidence_reach(&evidence, &judge->cache);
    change.is_found = interval.low > 0 || interval.high < 0;
    return change;
}

static struct advice advise(struct judge *judge, const struct series *series)
{
    const struct verdict *verdict = judge->verdict;
    struct evidence evidence = gather(judge, series);
    double percent = evidence.before / 100, asked = verdict->options.fail_above;

    if (verdict->basis == BASIS_NONE || percent == 0)
        return (struct advice){ 0 };

    struct advice advice = { evidence_reach(&evidence, &judge->cache) / percent };
    advice.smaller_reach = asked > 0 && asked < advice.reach ? asked : advice.reach / 2;
    if (verdict->basis == BASIS_REPETITIONS)
        advice.repetitions = evidence_repetitions_for(
            &evidence, advice.smaller_reach * percent, (double)verdict->repetitions[SIDE_BEFORE],
            (double)verdict->repetitions[SIDE_AFTER], &judge->cache);
    return advice;
}

static void judge_all(struct judge *judge)
{
    struct verdict *verdict = judge->verdict;
    const struct function_series *heaviest = judge->table.functions.items;

    count_tests(judge);
    verdict->total = judge_series(judge, &judge->table.total);
    verdict->for_total = advise(judge, &judge->table.total);
    vector_reserve(&verdict->functions, judge->table.functions.len);
    vector_for_each (function, &judge->table.functions) {
        struct change own = judge_series(judge, &function->own);

        vector_push(&verdict->functions,
                    (struct function_verdict){
                        function->name, own,
                        function->total.has_callees ? judge_series(judge, &function->total) : own });
        if (function->own.on[judge->scale][SIDE_BEFORE].mean >
            heaviest->own.on[judge->scale][SIDE_BEFORE].mean)
            heaviest = function;
    }
    if (heaviest) {
        verdict->heaviest = heaviest->name;
        verdict->for_heaviest = advise(judge, &heaviest->own);
    }
}

static void find_moves(const struct judge *judge)
{
    CLEANUP(call_graph_deinit) struct call_graph graph;

    call_graph_init(&graph, &judge->table, judge->scale);
    moves_find_own(&judge->verdict->functions, &judge->table, &graph);
    moves_find_totals(&judge->verdict->functions, &graph);
}

/* What was found, by whether it reaches the limit of a share. */
struct findings {
    bool rises[2], falls[2];
};

static void weigh(struct verdict *verdict, struct change *change, struct findings *findings)
{
    const struct verdict_options *options = &verdict->options;
    double size = change_real_size(change);
    bool is_heavy = fmax(change->shares[SIDE_BEFORE], change->shares[SIDE_AFTER]) >= options->percent_limit;

    findings->rises[is_heavy] |= size > 0;
    findings->falls[is_heavy] |= size < 0;
    change->fails = size > 0 && is_heavy && isfinite(options->fail_above) &&
                    100 * size > options->fail_above * (change->before + change->moved);
    verdict->fails |= change->fails;
}

static enum conclusion conclude(struct verdict *verdict)
{
    struct findings findings = { 0 };

    weigh(verdict, &verdict->total, &findings);
    vector_for_each (function, &verdict->functions) {
        weigh(verdict, &function->own, &findings);
        weigh(verdict, &function->total, &findings);
    }

    bool is_outweighed = !verdict->fails && change_real_size(&verdict->total) < 0;
    if (!is_outweighed && (findings.rises[true] || (findings.rises[false] && !findings.falls[true])))
        return CONCLUSION_SLOWER;
    if (verdict->basis == BASIS_NONE || verdict->options.is_incomplete)
        return CONCLUSION_UNKNOWN;
    return findings.falls[true] || findings.falls[false] ? CONCLUSION_FASTER : CONCLUSION_UNCHANGED;
}

static int compare_functions(const void *left, const void *right, void *names)
{
    const struct function_verdict *a = left, *b = right;
    const double keys[][2] = {
        { change_real_size(&a->own), change_real_size(&b->own) },
        { a->own.is_found ? change_size(&a->own) : 0, b->own.is_found ? change_size(&b->own) : 0 },
        { change_real_size(&a->total), change_real_size(&b->total) },
        { a->own.before + a->own.after, b->own.before + b->own.after },
    };

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return ORDER_OF(keys[i][1], keys[i][0]);
    }
    return slice_compare(name_table_get(names, a->name), name_table_get(names, b->name));
}

void verdict_init(struct verdict *verdict, const struct repetitions *sides, const struct name_table *names,
                  const struct verdict_options *options)
{
    struct judge judge = { verdict, .scale = options->judges_shares ? SCALE_SHARE : SCALE_WEIGHT };

    *verdict = (struct verdict){
        names, *options, { repetitions_count(&sides[SIDE_BEFORE]), repetitions_count(&sides[SIDE_AFTER]) }
    };
    if (MIN_OF(verdict->repetitions[SIDE_BEFORE], verdict->repetitions[SIDE_AFTER]) < 2)
        verdict->basis = options->counts_samples ? BASIS_SAMPLING : BASIS_NONE;
    series_table_init(&judge.table, sides, names, options->counts_samples);
    if (verdict->basis == BASIS_REPETITIONS && options->judges_shares)
        series_table_moderate(&judge.table, &judge.moderation);
    else if (verdict->basis == BASIS_REPETITIONS)
        pace_series(&judge.table, &judge.moderation);
    judge_all(&judge);
    if (verdict->basis != BASIS_NONE)
        find_moves(&judge);
    verdict->conclusion = conclude(verdict);
    if (verdict->functions.len)
        qsort_r(verdict->functions.items, verdict->functions.len, sizeof(*verdict->functions.items),
                compare_functions, (void *)names);
    moderation_deinit(&judge.moderation);
    series_table_deinit(&judge.table);
}

void verdict_deinit(struct verdict *verdict)
{
    vector_deinit(&verdict->functions);
}
