#include "output/speedscope_writer.h"

#include <inttypes.h>

#include "output/json.h"
#include "output/numbered_names.h"
#include "profile/stack_walk.h"

struct weighed_stack {
    uint32_t node;
    uint64_t weight;
};

/* One of speedscope's profiles. */
struct track {
    struct labels labels;
    VECTOR(struct weighed_stack) stacks;
    uint64_t weight;
};

struct writer {
    struct output_file *file;
    const struct profile *profile;
    struct weight_unit unit;
    VECTOR(struct track) tracks;
    struct numbered_names used;
    id_vector frames;
};

static void track_add(struct track *track, uint32_t node, uint64_t weight)
{
    track->weight += weight;
    if (track->stacks.len && vector_last(&track->stacks)->node == node)
        vector_last(&track->stacks)->weight += weight;
    else
        vector_push(&track->stacks, (struct weighed_stack){ node, weight });
}

static void gather_all(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    struct track track = { .labels.tid = ID_UNKNOWN };
    CLEANUP(stack_walk_deinit) struct stack_walk walk;

    stack_walk_init(&walk, &profile->tree, profile->names, profile->top);
    while (stack_walk_next(&walk))
        track_add(&track, walk.node, stack_tree_tally(&profile->tree, walk.node)->weight);
    vector_push(&writer->tracks, track);
}

static void gather_threads(struct writer *writer, const struct timeline *timeline)
{
    CLEANUP(id_map_deinit) struct id_map indexes = { 0 };

    for (size_t i = 0; i < timeline->len; i++) {
        const struct timed_sample *sample = &timeline->samples[i];

        if (sample->node == STACK_NONE)
            continue;

        struct labels labels = labels_get(writer->profile->names, sample->labels);
        /* A thread may change its name, which tells threads apart only where they have no ids. */
        uint32_t owner = (uint32_t)(labels.pid == ID_UNKNOWN ? labels.thread_number : labels.pid);
        uint64_t key =
            (uint64_t)(uint32_t)labels.tid << 32 | (labels.tid == ID_UNKNOWN ? labels.comm : owner);
        uint32_t index = id_map_intern(&indexes, key, (uint32_t)writer->tracks.len + 1) - 1;

        if (index >= writer->tracks.len)
            vector_push(&writer->tracks, (struct track){ labels });
        writer->tracks.items[index].labels = labels;
        track_add(&writer->tracks.items[index], sample->node, sample->weight);
    }
}

static void write_stack(struct writer *writer, uint32_t node)
{
    const struct stack_node *nodes = writer->profile->tree.nodes.items;
    struct buffer *out = &writer->file->text;

    for (; node != writer->profile->top; node = nodes[node].parent)
        vector_push(&writer->frames, nodes[node].frame);
    buffer_append_byte(out, '[');
    while (writer->frames.len) {
        buffer_append_number(out,
                             numbered_names_use(&writer->used, writer->frames.items[--writer->frames.len]));
        buffer_append_byte(out, writer->frames.len ? ',' : ']');
    }
}

static void write_track(struct writer *writer, const struct track *track)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    struct buffer *out = &writer->file->text;

    buffer_append(&name, track->labels.comm ? name_table_get(writer->profile->names, track->labels.comm)
                                            : writer->unit.name);
    if (track->labels.tid != ID_UNKNOWN)
        buffer_printf(&name, " (%d)", track->labels.tid);
    json_append_up_to_list(out,
                           json_pack("{ss so ss si so}", "type", "sampled", "name",
                                     json_from_slice(buffer_slice(&name)), "unit",
                                     writer->unit.kind == UNIT_NANOSECONDS ? "nanoseconds" : "none",
                                     "startValue", 0, "endValue", json_from_count(track->weight)),
                           "samples");
    for (size_t i = 0; i < track->stacks.len && output_file_drain(writer->file); i++) {
        buffer_append_string(out, i ? ",\n" : "\n");
        write_stack(writer, track->stacks.items[i].node);
    }
    buffer_append_string(out, "],\n\"weights\": [");
    for (size_t i = 0; i < track->stacks.len && output_file_drain(writer->file); i++) {
        buffer_append_string(out, i ? "," : "");
        buffer_append_number(out, track->stacks.items[i].weight);
    }
    buffer_append_string(out, "]}");
}

static void write_frames(struct writer *writer)
{
    for (size_t i = 0; i < writer->used.ids.len && output_file_drain(writer->file); i++) {
        struct slice name = name_table_get(writer->profile->names, writer->used.ids.items[i]);

        buffer_append_string(&writer->file->text, i ? ",\n" : "\n");
        json_append(&writer->file->text, json_pack("{so}", "name", json_from_slice(name)));
    }
}

void speedscope_write(struct output_file *file, const struct profile *profile, struct weight_unit unit,
                      bool in_time_order)
{
    struct writer writer = { file, profile, unit };
    size_t heaviest = 0;

    for (size_t i = 0; in_time_order && i < profile->timelines.len; i++)
        gather_threads(&writer, &profile->timelines.items[i]);
    if (!writer.tracks.len)
        gather_all(&writer);
    numbered_names_init(&writer.used, profile->names);
    buffer_append_string(&file->text, "{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\", "
                                      "\"exporter\": \"foldstack\", \"profiles\": [");
    for (size_t i = 0; i < writer.tracks.len; i++) {
        buffer_append_string(&file->text, i ? ",\n" : "\n");
        write_track(&writer, &writer.tracks.items[i]);
        vector_deinit(&writer.tracks.items[i].stacks);
        heaviest = writer.tracks.items[i].weight > writer.tracks.items[heaviest].weight ? i : heaviest;
    }
    buffer_printf(&file->text, "],\n\"activeProfileIndex\": %zu, \"shared\": {\"frames\": [", heaviest);
    write_frames(&writer);
    buffer_append_string(&file->text, "]}}\n");
    numbered_names_deinit(&writer.used);
    vector_deinit(&writer.tracks);
    vector_deinit(&writer.frames);
}
