/* What the writers of a trend receive. */
#pragma once

#include "analysis/trend/trend.h"
#include "analysis/verdict/amount.h"
#include "output/writer.h"

struct trend_result {
    const struct trend *trend;
    const char *over, *by; /* the keys; `by` may be NULL */
    struct weight_unit unit;
    size_t file_count;
    bool is_judged; /* there were enough times to look for changes */

    VECTOR(const struct trend_change *) changes; /* those to be shown */
    size_t left_off;                             /* by --limit */

    /* With --focus: the matching functions in the order of their names, and their sum by cell. */
    const struct amount *series;
    id_vector focused;
};

/* The indexes of the cells with samples, by time and then by place; none if there is no series. */
id_vector trend_result_list_series(const struct trend_result *result);

static inline const char *trend_shape_name(const struct trend_change *change)
{
    return change->finding.course.first == change->finding.course.last ? "step" : "ramp";
}

/* These append the input's names as they are. */
void trend_append_places(struct buffer *out, const struct trend_result *result,
                         const struct trend_change *change);
void trend_append_sentence(struct buffer *out, const struct trend_result *result,
                           const struct trend_change *change);
void trend_append_focus(struct buffer *out, const struct trend_result *result);

/* With as many digits as a small share needs. */
void trend_append_share(struct buffer *out, double percent);
