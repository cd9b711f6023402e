/* Puts an outcome into words. Standard error, --strict, the exit status and a batch's ledger all go by these
 * remarks, so they cannot disagree. */
#pragma once

#include "profile/outcome.h"

struct remark {
    enum severity severity;
    uint64_t line; /* of the input, from 1; 0 if none */
    char *text;
};

typedef VECTOR(struct remark) remark_vector;

void remarks_deinit(remark_vector *remarks);

void remarks_add(remark_vector *remarks, enum severity severity, uint64_t line, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Adds what concerns one input alone: its refusal, or else its warnings and losses. */
void remarks_add_faults(remark_vector *remarks, const struct outcome *outcome);

/* Adds the notes, which may be summed over several inputs. */
void remarks_add_notes(remark_vector *remarks, const struct outcome *outcome);

/* SEVERITY_NOTE if there are none. */
enum severity remarks_worst(const remark_vector *remarks);
