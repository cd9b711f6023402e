/* The outcome of reading: its counts, notes, warnings and losses, for one chunk or for a whole input. Zero is
 * empty. Line numbers count from the start of that chunk or input. */
#pragma once

#include "base/error.h"
#include "base/slice.h"
#include "profile/event_table.h"
#include "profile/name_table.h"

#define WARNINGS_KEPT 5

struct warning {
    uint64_t line;
    const char *problem; /* a static string */
    char excerpt[72];
};

enum severity {
    SEVERITY_NOTE,    /* explains the result */
    SEVERITY_CAVEAT,  /* a note that the result may lack detail; a batch's ledger has these too */
    SEVERITY_WARNING, /* the result is wrong or incomplete, which --strict does not accept */
    SEVERITY_LOSS,    /* part of the input could not be read, and the rest counts */
    SEVERITY_REFUSAL, /* none of the input counts */
};

/* A note is told once per job, as `before`, a list of counts with their items, and `after`. */
struct note_kind {
    const char *before, *after;
    enum severity severity;
    bool is_told_per_item; /* each item gets a line of its own, with no count */
};

struct note {
    const struct note_kind *kind;
    const char *item; /* like the kind, static, and told apart by its address */
    uint64_t count;
};

struct outcome {
    VECTOR(struct note) notes;
    struct id_map note_indexes; /* plus 1 */
    uint64_t lines;
    int64_t unclosed_braces; /* of a format that nests; any left at the end mean a loss */
    bool has_frames;         /* set only by a format that has an `unread_message` */
    struct event_table events;
    uint64_t samples_seen; /* of all events; set once the input has ended */
    uint64_t lost_samples; /* that the profiler says it could not record */
    /* Of the samples that --time was tried on. `time_end` is 1 past the latest, or 0 if there were none. */
    uint64_t earliest_time, time_end;
    uint64_t warning_count;
    struct warning warnings[WARNINGS_KEPT]; /* the first ones */
    struct error *loss;                     /* some of the input is lost, and the rest counts */
    struct error *refusal;                  /* none of the input counts */
};

void outcome_deinit(struct outcome *outcome);

void outcome_warn(struct outcome *outcome, uint64_t line, const char *problem, struct slice text);
void outcome_note(struct outcome *outcome, const struct note_kind *kind, const char *item, uint64_t count);
void outcome_add_lost_samples(struct outcome *outcome, uint64_t count);
void outcome_lose(struct outcome *outcome, uint64_t line, const char *message);
void outcome_refuse(struct outcome *outcome, uint64_t line, const char *message);

static inline void outcome_add_times(struct outcome *outcome, uint64_t earliest, uint64_t end)
{
    if (!end)
        return;
    outcome->earliest_time = outcome->time_end ? MIN_OF(outcome->earliest_time, earliest) : earliest;
    outcome->time_end = MAX_OF(outcome->time_end, end);
}

/* Adds the outcome of the text that comes next, and empties it. */
void outcome_append(struct outcome *outcome, struct outcome *next);

/* Makes its events and notes refer to another name table, so that the first can go. */
void outcome_move_names(struct outcome *outcome, struct name_table *from, struct name_table *to);
