/* A writer shows one kind of result in one format. Commands find writers in the list in writers.c, and take
 * the values of --format, the suffixes and the needs from there. To add a format, define a `struct writer` in
 * a file of its own and put it on that list. */
#pragma once

#include "output/output_file.h"
#include "profile/needs.h"
#include "profile/profile.h"

/* Each names the type that a writer receives as its result. */
enum result_kind {
    RESULT_PROFILE,     /* struct profile */
    RESULT_FLAME_GRAPH, /* struct flame_subject */
    RESULT_COMPARISON,  /* struct comparison */
    RESULT_RANKING,     /* struct ranking */
    RESULT_FOCUS,       /* struct focus */
    RESULT_LISTING,     /* struct listing */
    RESULT_RUNS,        /* struct runs_result */
    RESULT_VERDICT,     /* struct verdict_result */
    RESULT_BURSTS,      /* struct bursts_result */
    RESULT_TREND,       /* struct trend_result */
    RESULT_KIND_COUNT,
};

/* The user's choices. A writer ignores those that mean nothing in its format. */
struct write_options {
    unsigned threads;
    bool is_in_time_order;
    bool normalizes; /* a comparison's weights before are scaled to the total after */
    size_t limit;    /* of the rows at each end of a comparison's table, or of a verdict's */
    const struct drawing_options *drawing;
    const struct explorer_options *explorer;
};

struct writer {
    const char *name;   /* the value of --format */
    const char *suffix; /* of an output file that selects this writer; or NULL */
    enum result_kind shows;
    struct needs needs;  /* beyond those of the result itself */
    bool is_binary;      /* so it is not written to a terminal */
    bool is_mergeable;   /* the output can be read back with nothing lost, so it may replace an input */
    bool is_flame_graph; /* it follows the options in `drawing` */
    bool is_explorer;    /* it follows those in `explorer`, and a few in `drawing` */
    bool can_redraw;     /* it suits a terminal that shows the result so far, again and again */
    /* May change the result, which is written only once. A failure to write is kept in `file`, and is not
     * returned. */
    struct error *(*write)(struct output_file *file, void *result, const struct write_options *options);
};
