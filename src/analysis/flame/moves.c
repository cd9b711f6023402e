#include "analysis/flame/moves.h"

/* Shares of the frames' width. Growth must not pass for a move, so the second is stricter. */
#define GONE_FALL_MAX 0.5
#define NEW_RISE_MAX 0.25

/* Of a function: its frames that have gone, and those that are new. */
struct one_sided {
    double width[2];
    uint32_t last[2]; /* the index of the frame that was added last */
    double rise;      /* of the function, with its callees */
};

static bool is_one_sided(const struct flame_frame *frame)
{
    return frame->depth && !frame->is_rest && (!frame->weight || !frame->before);
}

void flame_mark_moves(struct flame *flame, const struct comparison *comparison, const change_vector *changes)
{
    CLEANUP(memory_release)
    struct one_sided *functions = memory_zeroed(name_table_count(flame->names), sizeof(*functions));
    const struct flame_frame *frames = flame->frames.items;
    id_vector path = { 0 }; /* indexes, by depth */

    vector_for_each (change, changes)
        functions[change->name].rise =
            (change->with_callees.after * (double)comparison->total_after -
             change->with_callees.before * (double)comparison->total_before * flame->before_scale) /
            100;
    for (uint32_t i = 0; i < flame->frames.len; i++) {
        struct one_sided *function = &functions[frames[i].name];
        bool is_new = frames[i].weight;
        uint32_t last = function->last[is_new];

        path.len = frames[i].depth;
        /* Recursion counts once, as it does in the function's weight. */
        if (is_one_sided(&frames[i]) &&
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the root came first */
            !(last && frames[last].depth < path.len && path.items[frames[last].depth] == last)) {
            function->width[is_new] += frames[i].width;
            function->last[is_new] = i;
        }
        vector_push(&path, i);
    }
    vector_for_each (frame, &flame->frames) {
        const struct one_sided *function = &functions[frame->name];
        bool is_new = frame->weight;
        double limit = function->width[is_new] * (is_new ? NEW_RISE_MAX : GONE_FALL_MAX);

        frame->has_moved = is_one_sided(frame) && (is_new ? function->rise : -function->rise) < limit;
    }
    vector_deinit(&path);
}
