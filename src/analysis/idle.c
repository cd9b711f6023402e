#include "analysis/idle.h"

#include "profile/frame.h"

enum verdict {
    NOT_ASKED,
    BUSY,
    IDLE,
};

static bool is_idle_frame(const struct name_table *names, uint32_t id, const regex_vector *idle,
                          const char *idle_frame)
{
    CLEANUP(buffer_deinit) struct buffer bare = { 0 };
    struct frame frame = frame_get(names, id);

    return (idle_frame && slice_is(name_table_get(names, id), idle_frame)) ||
           regex_vector_matches(idle, name_table_get(names, id)) ||
           (frame.source && regex_vector_matches(idle, frame_name_without_source(names, &frame, &bare)));
}

static const char *idle_frame_of(const struct profile *profile)
{
    vector_for_each (timeline, &profile->timelines) {
        if (timeline->traits.idle_frame)
            return timeline->traits.idle_frame;
    }
    return NULL;
}

void idle_judge_init(struct idle_judge *judge, const struct profile *profile, const regex_vector *idle)
{
    CLEANUP(memory_release) uint8_t *names = memory_zeroed(name_table_count(profile->names), 1);
    const char *idle_frame = idle_frame_of(profile);

    *judge = (struct idle_judge){
        .names = profile->names,
        .nodes = memory_zeroed(profile->tree.nodes.len, 1),
        .label_sets = memory_zeroed(name_table_count(profile->names), 1),
    };
    /* A stack is idle if one of its frames is. */
    for (uint32_t i = profile->top + 1; (idle->len || idle_frame) && i < profile->tree.nodes.len; i++) {
        struct stack_node node = profile->tree.nodes.items[i];

        if (!names[node.frame])
            names[node.frame] = is_idle_frame(profile->names, node.frame, idle, idle_frame) ? IDLE : BUSY;
        judge->nodes[i] = judge->nodes[node.parent] == IDLE ? IDLE : names[node.frame];
    }
}

void idle_judge_deinit(struct idle_judge *judge)
{
    free(judge->nodes);
    free(judge->label_sets);
}

bool idle_judge_is_busy(struct idle_judge *judge, const struct timed_sample *sample)
{
    uint8_t *labels = &judge->label_sets[sample->labels];

    if (!*labels)
        *labels = labels_are_idle(judge->names, labels_get(judge->names, sample->labels)) ? IDLE : BUSY;
    return *labels == BUSY && sample->node != STACK_NONE && judge->nodes[sample->node] != IDLE;
}
