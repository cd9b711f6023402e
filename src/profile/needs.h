/* What must be kept of the input for a result, beyond the names in each stack and its weight. Needs add up,
 * so one reading can serve several results. Readers go by these, and never by which command is running. */
#pragma once

#include "profile/frame.h"
#include "profile/sample_filter.h"

/* Zero is what folded text needs. */
struct needs {
    unsigned frame_fields; /* enum frame_field */
    /* A bit per enum sample_field. Samples that differ in these labels are counted apart, and an input that
     * lacks one is refused. */
    unsigned labels;
    const char *times_for; /* what needs timestamps, to name in the error for input with none; or NULL */
    bool timeline;
    bool text;            /* the input's own text, so that samples can be copied from it */
    bool only_leaves;     /* the callers may be left out */
    bool only_leaf_lines; /* FRAME_FIELD_SOURCE is needed only of leaves, and only where it is to be had */
    bool early_samples;   /* samples are passed on as soon as they are read, for a live view */
    bool both_sides;      /* folded text with two weights to a line is accepted, and both are kept */
};

static inline void needs_add(struct needs *needs, struct needs more)
{
    needs->frame_fields |= more.frame_fields;
    needs->labels |= more.labels;
    needs->timeline |= more.timeline;
    needs->times_for = needs->times_for ? needs->times_for : more.times_for;
    needs->text |= more.text;
    needs->only_leaves &= more.only_leaves;
    needs->only_leaf_lines |= more.only_leaf_lines;
    needs->early_samples |= more.early_samples;
    needs->both_sides |= more.both_sides;
}
