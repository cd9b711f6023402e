#include "analysis/bursts/scan.h"

#include <math.h>

/* A function with more of a scope's samples is its usual work, unless the scope mostly waits. */
#define SHARE_MAX 0.6
/* Less evidence, against a share that still includes the bursts, is not worth keeping a stretch for. */
#define EVIDENCE_MIN 6
/* A stretch is over when the samples since its peak are so much evidence for the usual share. */
#define EVIDENCE_OF_END 8
/* A scope pauses when it has no sample for so many of its mean gaps, and for twice the least duration. */
#define GAPS_IN_PAUSE 20
#define PREFETCH_DISTANCE 4

/* What changes with every sample. */
struct presence {
    uint32_t frames; /* of the function in the present stack */
    uint32_t since;  /* the position at which its streak began */
};

/* A function's open stretch. */
struct track {
    double toll; /* 0 if the function is not scanned */
    double share, score, peak;
    uint64_t weight_before, total_weight;
    uint32_t total_hits;
    uint32_t hits, peak_hits, peak_len; /* `peak_len` counts streaks */
    uint32_t pauses;                    /* of the scope, before the stretch */
    streak_vector streaks;
};

struct scanner {
    struct capture *capture;
    struct presence *presences; /* this and the next two are by function */
    struct track *tracks;
    uint32_t *counts;
    id_vector counted, left;
    bool *is_shared;        /* by function: whether scopes wider than a thread can tell more about it */
    uint32_t *shared_nodes; /* by node: the nearest with such a function, towards the root; or NULL */

    /* Of the present scope. */
    const struct scope *scope;
    struct findings *findings;
    double least_rise;
    uint64_t weight;
    uint32_t pauses;
};

struct scanner *scanner_create(struct capture *capture)
{
    struct scanner *scanner = memory_new(struct scanner);
    size_t count = capture->functions->names.len;

    scanner->capture = capture;
    scanner->presences = memory_zeroed(count, sizeof(*scanner->presences));
    scanner->tracks = memory_zeroed(count, sizeof(*scanner->tracks));
    scanner->counts = memory_zeroed(count, sizeof(*scanner->counts));
    scanner->is_shared = memory_zeroed(count, sizeof(*scanner->is_shared));
    /* Frames that are no code never begin or end a streak. */
    scanner->presences[0].frames = 1;
    return scanner;
}

void scanner_destroy(struct scanner *scanner)
{
    if (!scanner)
        return;
    free(scanner->presences);
    free(scanner->tracks);
    free(scanner->counts);
    free(scanner->is_shared);
    free(scanner->shared_nodes);
    vector_deinit(&scanner->counted);
    vector_deinit(&scanner->left);
    free(scanner);
}

/* Extends the stretch by its streak at `index`. */
static inline void track_score(struct track *track, size_t index)
{
    const struct streak *streak = &track->streaks.items[index];

    track->hits += streak->end - streak->first;
    track->score += (1 - track->toll) * (streak->end - streak->first);
    if (track->score > track->peak) {
        track->peak = track->score;
        track->peak_hits = track->hits;
        track->peak_len = (uint32_t)index + 1;
    }
}

static inline void track_reset(struct track *track)
{
    track->score = track->peak = 0;
    track->hits = 0;
}

static void record_stretch(struct scanner *scanner, uint32_t function)
{
    const struct track *track = &scanner->tracks[function];
    const struct scope *scope = scanner->scope;

    if (are_enough_hits(scanner->capture, track->peak_hits)) {
        struct stretch stretch = {
            scope,
            function,
            { track->streaks.items, track->peak_len },
            track->peak_hits,
            track->peak,
            track->toll,
            scanner->least_rise,
        };

        if (stretch_is_long_enough(scanner->capture, &stretch) &&
            stretch_evidence(&stretch, track->share) >= EVIDENCE_MIN) {
            stretch.streaks.items = memory_resize(NULL, track->peak_len, sizeof(struct streak));
            memcpy(stretch.streaks.items, track->streaks.items, track->peak_len * sizeof(struct streak));
            vector_push(&scanner->findings->stretches, stretch);
            return;
        }
    }
    background_add(&scanner->findings->backgrounds[function], track->peak, track->peak_hits,
                   scope->samples[track->streaks.items[0].first]);
}

/* After a long burst the score takes long to fall to 0, and the next burst must not join it. */
static inline bool is_past_peak(const struct scanner *scanner, const struct track *track, uint32_t position)
{
    const struct capture *capture = scanner->capture;
    uint32_t first = track->streaks.items[0].first, end = track->streaks.items[track->peak_len - 1].end;

    if (track->peak_hits < BURST_HITS_MIN ||
        capture_time(capture, scanner->scope, position) - capture_time(capture, scanner->scope, end - 1) <=
            capture->min_duration)
        return false;

    double hits = track->hits - track->peak_hits, misses = position - end - hits;
    double share = (track->peak_hits + 1.0) / (end - first + 2.0);
    return misses * log((1 - track->share) / (1 - share)) - hits * log(share / track->share) >=
           EVIDENCE_OF_END;
}

/* The streaks after the peak may be the start of the next stretch. */
static void restart_after_peak(struct track *track)
{
    size_t len = track->streaks.len;

    track->streaks.len = 0;
    for (size_t i = track->peak_len; i < len; i++) {
        struct streak streak = track->streaks.items[i];

        if (track->streaks.len)
            track->score -= track->toll * (streak.first - vector_last(&track->streaks)->end);
        if (!track->streaks.len || track->score <= 0) {
            track->streaks.len = 0;
            track_reset(track);
        }
        track->streaks.items[track->streaks.len++] = streak;
        track_score(track, track->streaks.len - 1);
    }
}

static inline double score_at(const struct track *track, uint32_t position)
{
    return track->score - track->toll * (position - vector_last(&track->streaks)->end);
}

static void add_streak(struct scanner *scanner, uint32_t function, uint32_t first, uint32_t end)
{
    struct track *track = &scanner->tracks[function];

    track->total_weight += scanner->weight - track->weight_before;
    if (track->streaks.len) {
        bool is_over = track->pauses != scanner->pauses || score_at(track, first) <= 0;

        if (is_over || is_past_peak(scanner, track, first)) {
            record_stretch(scanner, function);
            if (is_over)
                track->streaks.len = 0;
            else
                restart_after_peak(track);
        }
    }
    track->score = track->streaks.len ? score_at(track, first) : 0;
    if (track->score <= 0) {
        track->streaks.len = 0;
        track->pauses = scanner->pauses;
        track_reset(track);
    }
    vector_push(&track->streaks,
                (struct streak){ first, end, track->total_hits, track->weight_before, scanner->weight });
    track->total_hits += end - first;
    track_score(track, track->streaks.len - 1);
}

static inline void add_count(struct scanner *scanner, uint32_t function, uint32_t samples)
{
    if (!scanner->counts[function])
        vector_push(&scanner->counted, function);
    scanner->counts[function] += samples;
}

enum walk {
    WALK_COUNTING,
    WALK_THREAD,
    WALK_SHARED, /* sees only the shared functions */
};

static ALWAYS_INLINE uint32_t seen_node(const struct scanner *scanner, uint32_t node, enum walk walk)
{
    return walk == WALK_SHARED ? scanner->shared_nodes[node] : node;
}

/* Changes the present stack. Frames are entered first, so that a function that only moves keeps its streak.
 */
static ALWAYS_INLINE void move(struct scanner *scanner, uint32_t from, uint32_t to, uint32_t position,
                               enum walk walk)
{
    const struct stack_node *nodes = scanner->capture->profile->tree.nodes.items;
    const uint32_t *functions = scanner->capture->functions->of_frame;

    scanner->left.len = 0;
    while (from != to) {
        /* A node's index is above its parent's. */
        for (; from > to; from = seen_node(scanner, nodes[from].parent, walk))
            vector_push(&scanner->left, functions[nodes[from].frame]);
        for (; to > from; to = seen_node(scanner, nodes[to].parent, walk)) {
            uint32_t function = functions[nodes[to].frame];

            if (scanner->presences[function].frames++)
                continue;
            scanner->presences[function].since = position;
            if (walk != WALK_COUNTING)
                scanner->tracks[function].weight_before = scanner->weight;
        }
    }
    vector_for_each (function, &scanner->left) {
        struct presence *presence = &scanner->presences[*function];

        if (--presence->frames)
            continue;
        if (walk == WALK_COUNTING)
            add_count(scanner, *function, position - presence->since);
        else if (scanner->tracks[*function].toll > 0)
            add_streak(scanner, *function, presence->since, position);
    }
}

/* Asks for the sample, and for the stack, that will soon be needed. */
static ALWAYS_INLINE void prefetch(const struct capture *capture, const struct scope *scope,
                                   uint32_t position)
{
    if (scope->len - position <= 2 * PREFETCH_DISTANCE)
        return;
    __builtin_prefetch(&capture->samples[scope->samples[position + 2 * PREFETCH_DISTANCE]].node);
    __builtin_prefetch(&capture->profile->tree.nodes
                            .items[capture->samples[scope->samples[position + PREFETCH_DISTANCE]].node]);
}

static int compare_counts(const void *left, const void *right)
{
    return ORDER_OF(((const struct function_count *)left)->function,
                    ((const struct function_count *)right)->function);
}

static void take_counts(struct scanner *scanner, struct scope *scope)
{
    vector_reserve(&scope->counts, scanner->counted.len);
    vector_for_each (function, &scanner->counted) {
        vector_push(&scope->counts, (struct function_count){ *function, scanner->counts[*function] });
        scanner->counts[*function] = 0;
    }
    scanner->counted.len = 0;
    vector_sort(&scope->counts, compare_counts);
}

void scanner_count(struct scanner *scanner)
{
    struct capture *capture = scanner->capture;

    vector_for_each (thread, &capture->scopes[BURST_IN_THREAD]) {
        uint32_t node = capture->profile->top;

        for (uint32_t i = 0; i <= thread->len; i++) {
            uint32_t next =
                i < thread->len ? capture->samples[thread->samples[i]].node : capture->profile->top;

            prefetch(capture, thread, i);
            move(scanner, node, next, i, WALK_COUNTING);
            node = next;
        }
        take_counts(scanner, thread);
    }
    for (int kind = BURST_IN_POOL; kind < BURST_SCOPE_COUNT; kind++) {
        /* Each scope collects the counts of its parts, and then sums those of one function. */
        vector_for_each (part, &capture->scopes[kind - 1]) {
            vector_for_each (count, &part->counts)
                vector_push(&capture->scopes[kind].items[part->parent].counts, *count);
        }
        vector_for_each (scope, &capture->scopes[kind]) {
            vector_for_each (count, &scope->counts)
                add_count(scanner, count->function, count->samples);
            vector_deinit(&scope->counts);
            take_counts(scanner, scope);
        }
    }
}

static void set_tolls(struct scanner *scanner)
{
    const struct scope *scope = scanner->scope;
    bool mostly_waits =
        2.0 * scope->len * (double)scanner->capture->interval < (double)(scope->last - scope->first);

    vector_for_each (count, &scope->counts) {
        double share = (double)count->samples / scope->len;

        if (share > (mostly_waits ? BURST_SAMPLES_MAX : SHARE_MAX))
            continue;
        scanner->tracks[count->function].share = share;
        scanner->tracks[count->function].toll = share + fmin(fmax(scanner->least_rise, share), 1 - share) / 2;
        if (!scanner->findings->backgrounds[count->function].count)
            vector_push(&scanner->findings->functions, count->function);
    }
}

/* Threads that take turns make each stack differ from the one before, so a wide scope is slow to scan. It
 * leaves out the functions that only one thread has, if that thread is mostly busy: its own scope shows all.
 */
static void find_shared_nodes(struct scanner *scanner)
{
    const struct capture *capture = scanner->capture;
    const struct scope *input = capture->scopes[BURST_IN_INPUT].items;
    const struct profile *profile = capture->profile;

    vector_for_each (thread, &capture->scopes[BURST_IN_THREAD]) {
        bool is_busy = !thread->is_passing &&
                       2.0 * thread->len * (double)capture->interval > (double)(input->last - input->first);

        vector_for_each (count, &thread->counts)
            scanner->is_shared[count->function] |=
                !is_busy || count->samples < scope_count(input, count->function);
    }
    scanner->shared_nodes = memory_zeroed(profile->tree.nodes.len, sizeof(*scanner->shared_nodes));
    scanner->shared_nodes[profile->top] = profile->top;
    for (uint32_t i = profile->top + 1; i < profile->tree.nodes.len; i++) {
        struct stack_node node = profile->tree.nodes.items[i];

        scanner->shared_nodes[i] = scanner->is_shared[capture->functions->of_frame[node.frame]]
                                       ? i
                                       : scanner->shared_nodes[node.parent];
    }
}

static ALWAYS_INLINE void walk_scope(struct scanner *scanner, enum walk walk)
{
    const struct capture *capture = scanner->capture;
    const struct scope *scope = scanner->scope;
    uint32_t top = capture->profile->top, node = top;
    uint64_t time = scope->first;
    double pause = fmax(2 * (double)capture->min_duration,
                        GAPS_IN_PAUSE * (double)(scope->last - scope->first) / scope->len);

    scanner->weight = 0;
    for (uint32_t i = 0; i < scope->len; i++) {
        const struct timed_sample *sample = &capture->samples[scope->samples[i]];
        uint32_t next = seen_node(scanner, sample->node, walk);

        prefetch(capture, scope, i);
        if (UNLIKELY((double)(sample->time - time) > pause)) {
            move(scanner, node, top, i, walk);
            node = top;
            scanner->pauses++;
        }
        move(scanner, node, next, i, walk);
        node = next;
        time = sample->time;
        scanner->weight += sample->weight;
    }
    move(scanner, node, top, scope->len, walk);
}

void scanner_scan(struct scanner *scanner, const struct scope *scope, struct findings *findings)
{
    size_t known = findings->stretches.len;

    scanner->scope = scope;
    scanner->findings = findings;
    scanner->least_rise = fmin(BURST_RISE, 0.5 / capture_concurrency(scanner->capture, scope));
    set_tolls(scanner);
    if (scope->kind == BURST_IN_THREAD) {
        walk_scope(scanner, WALK_THREAD);
    } else {
        if (!scanner->shared_nodes)
            find_shared_nodes(scanner);
        walk_scope(scanner, WALK_SHARED);
    }
    vector_for_each (count, &scope->counts) {
        if (scanner->tracks[count->function].streaks.len)
            record_stretch(scanner, count->function);
    }
    for (struct stretch *stretch = findings->stretches.items; known < findings->stretches.len; known++)
        stretch[known].total_weight = scanner->tracks[stretch[known].function].total_weight;
    vector_for_each (count, &scope->counts) {
        vector_deinit(&scanner->tracks[count->function].streaks);
        scanner->tracks[count->function] = (struct track){ 0 };
    }
}
