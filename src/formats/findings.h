/* All that reading yields besides stacks, for one chunk or for a whole input. Zero is empty. Line numbers
 * count from the start of that chunk or input. */
#pragma once

#include "base/error.h"
#include "base/slice.h"
#include "profile/event_table.h"

#define WARNINGS_KEPT 5

struct warning {
    uint64_t line;
    const char *problem; /* a static string */
    char excerpt[72];
};

/* A note is told once per job, as `before`, a list of counts with their items, and `after`. */
struct note_kind {
    const char *before, *after;
    bool is_for_ledger; /* a batch, which tells no notes, has this one as the file's message */
};

struct note {
    const struct note_kind *kind;
    const char *item; /* like the kind, static, and told apart by its address */
    uint64_t count;
};

struct findings {
    VECTOR(struct note) notes;
    struct id_map note_indexes; /* plus 1 */
    uint64_t lines;
    int64_t unclosed_braces; /* of a format that nests; any left at the end mean a loss */
    struct event_table events;
    uint64_t warning_count;
    struct warning warnings[WARNINGS_KEPT]; /* the first ones */
    struct error *loss;                     /* some of the input is lost, and the rest counts */
    struct error *refusal;                  /* none of the input counts */
};

void findings_deinit(struct findings *findings);

void findings_warn(struct findings *findings, uint64_t line, const char *problem, struct slice text);
void findings_note(struct findings *findings, const struct note_kind *kind, const char *item, uint64_t count);
void findings_lose(struct findings *findings, uint64_t line, const char *message);
void findings_refuse(struct findings *findings, uint64_t line, const char *message);

/* Adds the findings of the text that comes next, and empties them. */
void findings_append(struct findings *findings, struct findings *next);
