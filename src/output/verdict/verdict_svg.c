/* A verdict as a differential flame graph in which only what was found has a colour. */
#include "output/flame/flame_palette.h"
#include "output/flame/flame_writer.h"
#include "output/verdict/verdict_words.h"
#include "output/verdict/verdict_writers.h"

static enum flame_finding finding_of(const struct function_verdict *function)
{
    double own = change_real_size(&function->own), total = change_real_size(&function->total);

    if (own != 0)
        return own > 0 ? FINDING_ROSE : FINDING_FELL;
    if (function->own.is_moved)
        return FINDING_MOVED;
    if (total != 0)
        return total > 0 ? FINDING_CALLEES_ROSE : FINDING_CALLEES_FELL;
    return function->total.is_moved ? FINDING_MOVED : FINDING_NONE;
}

static double before_scale(const struct verdict_result *result)
{
    const struct comparison *comparison = result->comparison;
    const size_t *repetitions = result->verdict->repetitions;

    if (result->verdict->options.judges_shares && comparison->total_before && comparison->total_after)
        return (double)comparison->total_after / (double)comparison->total_before;
    return (double)repetitions[SIDE_AFTER] / (double)repetitions[SIDE_BEFORE];
}

static struct error *write_svg(struct output_file *file, void *subject, const struct write_options *options)
{
    const struct verdict_result *result = subject;
    const struct verdict *verdict = result->verdict;
    CLEANUP(memory_release)
    uint8_t *findings = memory_zeroed(name_table_count(verdict->names), sizeof(*findings));
    CLEANUP(buffer_deinit) struct buffer subtitle = { 0 };
    struct drawing_options drawing = *options->drawing;

    vector_for_each (function, &verdict->functions)
        findings[function->name] = (uint8_t)finding_of(function);
    verdict_append_headline(&(struct verdict_page){ result, &subtitle, buffer_append });
    if (verdict->basis == BASIS_SAMPLING)
        buffer_append_string(&subtitle, " Only the sampling error is known.");
    else if (verdict->repetitions[SIDE_AFTER] > 1)
        buffer_printf(&subtitle, " Weights are for %zu repetitions.", verdict->repetitions[SIDE_AFTER]);
    drawing.subtitle = drawing.subtitle ? drawing.subtitle : buffer_string(&subtitle);
    return flame_draw(file,
                      (struct flame_subject){ result->comparison->profile, result->comparison, findings },
                      &drawing, before_scale(result));
}

const struct writer verdict_svg_writer = {
    .name = "svg",
    .suffix = ".svg",
    .shows = RESULT_VERDICT,
    .is_flame_graph = true,
    .write = write_svg,
};
