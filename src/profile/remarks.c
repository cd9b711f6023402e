#include "profile/remarks.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/wording.h"

void remarks_deinit(remark_vector *remarks)
{
    vector_for_each (remark, remarks)
        free(remark->text);
    vector_deinit(remarks);
}

void remarks_add(remark_vector *remarks, enum severity severity, uint64_t line, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int len = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (len < 0)
        memory_exhausted();
    vector_push(remarks, (struct remark){ severity, line, text });
}

static void add_warnings(remark_vector *remarks, const struct outcome *outcome)
{
    for (size_t i = 0; i < MIN_OF(outcome->warning_count, WARNINGS_KEPT); i++) {
        const struct warning *warning = &outcome->warnings[i];

        remarks_add(remarks, SEVERITY_WARNING, warning->line, "%s: '%s'", warning->problem, warning->excerpt);
    }
    if (outcome->warning_count > WARNINGS_KEPT) {
        uint64_t more = outcome->warning_count - WARNINGS_KEPT;

        remarks_add(remarks, SEVERITY_WARNING, 0,
                    "%" PRIu64 " more line%s not understood, %" PRIu64 " in all", more, plural(more),
                    outcome->warning_count);
    }
}

void remarks_add_faults(remark_vector *remarks, const struct outcome *outcome)
{
    double lost = (double)outcome->lost_samples;

    if (outcome->refusal) {
        remarks_add(remarks, SEVERITY_REFUSAL, outcome->refusal->line, "%s", outcome->refusal->message);
        return;
    }
    add_warnings(remarks, outcome);
    if (outcome->lost_samples)
        remarks_add(remarks, SEVERITY_WARNING, 0,
                    "the kernel lost %" PRIu64 " sample%s, %.3g%% of all; record at a lower rate, or with "
                    "larger buffers (perf record -m)",
                    outcome->lost_samples, plural(outcome->lost_samples),
                    100 * lost / (lost + (double)outcome->samples_seen));
    if (outcome->loss)
        remarks_add(remarks, SEVERITY_LOSS, outcome->loss->line, "%s", outcome->loss->message);
}

/* By kind, and within a kind the commonest first. */
static int compare_notes(const void *left, const void *right)
{
    const struct note *a = left, *b = right;
    int order = strcmp(a->kind->before, b->kind->before);

    if (!order)
        order = strcmp(a->kind->after, b->kind->after);
    if (!order && !a->kind->is_told_per_item)
        order = ORDER_OF(b->count, a->count);
    return order ? order : strcmp(a->item, b->item);
}

void remarks_add_notes(remark_vector *remarks, const struct outcome *outcome)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    VECTOR(struct note) notes = { 0 };
    size_t count = 0;

    vector_for_each (note, &outcome->notes)
        vector_push(&notes, *note);
    vector_sort(&notes, compare_notes);
    vector_for_each (note, &notes) {
        const struct note_kind *kind = note->kind;

        if (kind->is_told_per_item)
            buffer_append_string(&list, note->item);
        else if (count++ < ITEMS_NAMED)
            buffer_printf(&list, "%s%" PRIu64 " %s", list.len ? ", " : "", note->count, note->item);
        if (kind->is_told_per_item || note == vector_last(&notes) || note[1].kind != kind) {
            wording_count_the_unnamed(&list, count);
            remarks_add(remarks, kind->severity, 0, "%s%s%s", kind->before, buffer_string(&list),
                        kind->after);
            list.len = count = 0;
        }
    }
    vector_deinit(&notes);
}

enum severity remarks_worst(const remark_vector *remarks)
{
    enum severity worst = SEVERITY_NOTE;

    vector_for_each (remark, remarks)
        worst = MAX_OF(worst, remark->severity);
    return worst;
}
