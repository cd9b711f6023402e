#include "analysis/bursts/merge.h"

#include <math.h>

/* A callee gives a burst its name if it has so much of the rise. */
#define CALLEE_PART 0.9
/* A burst inside another is listed too, if that lasts so many times as long, and many least durations. */
#define PHASE_FACTOR 4
#define PHASE_DURATIONS 10
/* A start or an end may have several steps, within this time and a quarter of the thread's life. */
#define SETTLING_TIME 2000000000

/* The stretches of one function that overlap in time, in one kind of scope. */
struct episode {
    const struct stretch *stretches;
    size_t len;
    uint64_t first, last;
    double samples, excess, usual_hits; /* the excess is the hits beyond the usual ones */
    double share, usual_share;
    uint32_t thread;
    bool is_edge;
    const struct episode *named; /* if it is listed: itself, or the one that stands for it */
};

typedef VECTOR(struct episode) episode_vector;

static struct episode episode_of(const struct capture *capture, const struct stretch *stretches, size_t len)
{
    struct episode episode = { stretches, len, UINT64_MAX, .is_edge = stretches->is_edge };
    uint32_t most = 0;

    for (const struct stretch *stretch = stretches; stretch < stretches + len; stretch++) {
        double samples = stretch_len(stretch);

        episode.first = MIN_OF(episode.first, stretch_first_time(capture, stretch));
        episode.last = MAX_OF(episode.last, stretch_last_time(capture, stretch));
        episode.samples += samples;
        episode.usual_hits += stretch->usual * samples;
        episode.excess += stretch->hits - stretch->usual * samples;
        episode.share += stretch->share * samples;
        episode.usual_share += stretch->usual_share * samples;
        if (stretch->hits > most) {
            most = stretch->hits;
            episode.thread = stretch->thread;
        }
    }
    episode.share /= episode.samples;
    episode.usual_share /= episode.samples;
    return episode;
}

/* A narrow scope has the sharper ends, unless it misses a part or most threads take part. */
static bool tells_more(const struct episode *wide, const struct episode *narrow)
{
    return wide->excess - narrow->excess > 3 * sqrt(wide->usual_hits) + 2 ||
           (narrow->len > 1 && wide->len == 1 && wide->share >= narrow->share / 2 &&
            wide->excess >= CALLEE_PART * narrow->excess);
}

static int compare_in_time(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;

    if (a->function != b->function)
        return ORDER_OF(a->function, b->function);
    if (a->is_edge != b->is_edge)
        return ORDER_OF(a->is_edge, b->is_edge);
    return ORDER_OF(a->scope->samples[stretch_first(a)], b->scope->samples[stretch_first(b)]);
}

static int compare_by_scope(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;

    return a->scope->kind != b->scope->kind ? ORDER_OF(a->scope->kind, b->scope->kind)
                                            : compare_in_time(left, right);
}

/* Of stretches that overlap, takes those of the best kind of scope. */
static struct episode best_episode(const struct capture *capture, struct stretch *stretches, size_t len)
{
    struct episode best = { 0 };

    qsort(stretches, len, sizeof(*stretches), compare_by_scope);
    for (size_t first = 0, end = 0; first < len; first = end) {
        while (end < len && stretches[end].scope->kind == stretches[first].scope->kind)
            end++;

        struct episode episode = episode_of(capture, stretches + first, end - first);
        if (!first || tells_more(&episode, &best))
            best = episode;
    }
    return best;
}

static void find_episodes(const struct capture *capture, stretch_vector *stretches, episode_vector *episodes)
{
    struct stretch *items = stretches->items;

    qsort(items, stretches->len, sizeof(*items), compare_in_time);
    for (size_t first = 0, end = 0; first < stretches->len; first = end) {
        uint64_t last = stretch_last_time(capture, &items[first]);

        for (end = first + 1; end < stretches->len && items[end].function == items[first].function &&
                              items[end].is_edge == items[first].is_edge;
             end++) {
            uint64_t start = stretch_first_time(capture, &items[end]);

            if (start > last && start - last > capture->min_duration)
                break;
            last = MAX_OF(last, stretch_last_time(capture, &items[end]));
        }
        vector_push(episodes, best_episode(capture, items + first, end - first));
    }
}

/* Runs the statement that follows with `sample` at the index of each hit. */
#define episode_for_each_hit(sample, episode) \
    for (const struct stretch *part = (episode)->stretches; part < (episode)->stretches + (episode)->len; \
         part++) \
        vector_for_each (streak, &part->streaks) \
            for (const uint32_t *(sample) = part->scope->samples + streak->first; \
                 (sample) < part->scope->samples + streak->end; (sample)++)

/* As `[unknown]` or `[libc.so.6]`. */
static bool is_nameless(const struct capture *capture, const struct episode *episode)
{
    uint32_t name = capture->functions->names.items[episode->stretches->function];

    return slice_first(name_table_get(capture->profile->names, name)) == '[';
}

static bool is_better_name(const struct capture *capture, const struct episode *episode,
                           const struct episode *leader, uint32_t shared_sample)
{
    const struct episode *named = leader->named;

    if (episode->excess < CALLEE_PART * leader->excess || episode->is_edge != leader->is_edge)
        return false;
    if (is_nameless(capture, episode) != is_nameless(capture, named))
        return is_nameless(capture, named);

    uint32_t present = named->stretches->function;
    return capture_first_of(capture, shared_sample, episode->stretches->function, present) != present;
}

static bool is_phase_around(const struct capture *capture, const struct episode *outer,
                            const struct episode *inner)
{
    uint64_t span = outer->last - outer->first;

    return span / PHASE_FACTOR > inner->last - inner->first && span / PHASE_DURATIONS > capture->min_duration;
}

static int compare_excesses(const void *left, const void *right)
{
    const struct episode *a = left, *b = right;

    return ORDER_OF(b->excess, a->excess) ? ORDER_OF(b->excess, a->excess)
                                          : ORDER_OF(a->stretches, b->stretches);
}

/* The episode with the largest excess claims its samples. One whose samples are mostly claimed is not listed,
 * but may lend its name. */
static void choose_episodes(const struct capture *capture, episode_vector *episodes)
{
    CLEANUP(memory_release) uint32_t *owners = memory_zeroed(capture->len, sizeof(*owners));

    vector_sort(episodes, compare_excesses);
    vector_for_each (episode, episodes) {
        uint32_t claimed = 0, owner = 0, lead = 0, shared_sample = 0, last_owner = 0;
        bool counts = false;

        episode_for_each_hit(sample, episode)
        {
            if (owners[*sample] != last_owner) {
                last_owner = owners[*sample];
                counts = last_owner && !is_phase_around(capture, &episodes->items[last_owner - 1], episode);
            }
            if (!counts)
                continue;
            claimed++;
            /* A vote, which an owner of the majority wins. */
            if (!lead) {
                owner = last_owner;
                shared_sample = *sample;
            }
            lead = owner == last_owner ? lead + 1 : lead - 1;
        }
        if (!owner || claimed < episode->excess / 2) {
            episode->named = episode;
            episode_for_each_hit(sample, episode) owners[*sample] = (uint32_t)(episode - episodes->items) + 1;
        } else if (is_better_name(capture, episode, &episodes->items[owner - 1], shared_sample)) {
            episodes->items[owner - 1].named = episode;
        }
    }
}

/* Counts each key. */
struct tallies {
    struct id_map indexes;
    id_vector counts;
    uint32_t most, winner;
};

static void tally(struct tallies *tallies, uint32_t key)
{
    uint32_t index = id_map_intern(&tallies->indexes, key, (uint32_t)tallies->counts.len + 1) - 1;

    if (index == tallies->counts.len)
        vector_push(&tallies->counts, 0);
    if (++tallies->counts.items[index] > tallies->most) {
        tallies->most++;
        tallies->winner = key;
    }
}

static void tallies_deinit(struct tallies *tallies)
{
    id_map_deinit(&tallies->indexes);
    vector_deinit(&tallies->counts);
}

static struct burst burst_of(const struct capture *capture, const struct episode *episode)
{
    CLEANUP(tallies_deinit) struct tallies stacks = { 0 }, threads = { 0 };
    /* On average it began half an interval before its first sample. */
    uint64_t half = capture->interval / 2, start = episode->first - MIN_OF(half, episode->first);
    uint64_t end = episode->last + MIN_OF(half + 1000, UINT64_MAX - episode->last), samples = 0;

    episode_for_each_hit(sample, episode)
    {
        tally(&stacks, capture->samples[*sample].node);
        tally(&threads, capture->threads[*sample]);
        samples++;
    }
    return (struct burst){
        .start = start - start % 1000,
        .end = end - end % 1000,
        .function = capture->functions->names.items[episode->stretches->function],
        .stack = stacks.winner,
        .samples = samples,
        .scope = episode->stretches->scope->kind,
        .share = 100 * episode->share,
        .usual_share = 100 * episode->usual_share,
        .threads = (uint32_t)threads.counts.len,
        .labels = labels_get(capture->profile->names,
                             capture->scopes[BURST_IN_THREAD].items[threads.winner].labels),
        .is_edge = episode->is_edge,
    };
}

/* How far the nearer and the farther end of an episode are from the start of its thread, or from the end. */
struct distance {
    uint64_t near, far;
    struct episode *episode;
};

static int compare_distances(const void *left, const void *right)
{
    return ORDER_OF(((const struct distance *)left)->near, ((const struct distance *)right)->near);
}

/* What follows a thread's start with no usual work between is a further step of it, and likewise at the end.
 */
static void extend_edges(const struct capture *capture, episode_vector *episodes, bool from_end)
{
    const scope_vector *threads = &capture->scopes[BURST_IN_THREAD];
    CLEANUP(memory_release)
    uint64_t *settled = memory_zeroed(capture->scopes[BURST_IN_POOL].len, sizeof(*settled));
    VECTOR(struct distance) distances = { 0 };

    vector_for_each (episode, episodes) {
        const struct scope *thread = &threads->items[episode->thread];
        uint64_t first = MAX_OF(episode->first, thread->first), last = MIN_OF(episode->last, thread->last);
        struct distance distance = { from_end ? thread->last - last : first - thread->first,
                                     from_end ? thread->last - first : last - thread->first, episode };

        if (distance.far <= MIN_OF(SETTLING_TIME, (thread->last - thread->first) / 4))
            vector_push(&distances, distance);
    }
    vector_sort(&distances, compare_distances);
    vector_for_each (distance, &distances) {
        uint64_t *until = &settled[threads->items[distance->episode->thread].parent];

        distance->episode->is_edge |= *until && distance->near <= *until + BURST_MIN_DURATION;
        if (distance->episode->is_edge)
            *until = MAX_OF(*until, distance->far);
    }
    vector_deinit(&distances);
}

void stretches_merge(stretch_vector *stretches, const struct capture *capture, burst_vector *bursts)
{
    episode_vector episodes = { 0 };

    if (!stretches->len)
        return;
    find_episodes(capture, stretches, &episodes);
    extend_edges(capture, &episodes, false);
    extend_edges(capture, &episodes, true);
    choose_episodes(capture, &episodes);
    vector_for_each (episode, &episodes) {
        if (episode->named)
            vector_push(bursts, burst_of(capture, episode->named));
    }
    vector_deinit(&episodes);
}
