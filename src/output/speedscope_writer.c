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

struct encoder {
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

static void gather_all(struct encoder *encoder)
{
    const struct profile *profile = encoder->profile;
    struct track track = { .labels.tid = ID_UNKNOWN };
    CLEANUP(stack_walk_deinit) struct stack_walk walk;

    stack_walk_init(&walk, &profile->tree, profile->names, profile->top);
    while (stack_walk_next(&walk))
        track_add(&track, walk.node, stack_tree_tally(&profile->tree, walk.node)->weight);
    vector_push(&encoder->tracks, track);
}

static void gather_threads(struct encoder *encoder, const struct timeline *timeline)
{
    CLEANUP(id_map_deinit) struct id_map indexes = { 0 };

    for (size_t i = 0; i < timeline->len; i++) {
        const struct timed_sample *sample = &timeline->samples[i];

        if (sample->node == STACK_NONE)
            continue;

        struct labels labels = labels_get(encoder->profile->names, sample->labels);
        /* A thread may change its name, which tells threads apart only where they have no ids. */
        uint32_t owner = (uint32_t)(labels.pid == ID_UNKNOWN ? labels.thread_number : labels.pid);
        uint64_t key =
            (uint64_t)(uint32_t)labels.tid << 32 | (labels.tid == ID_UNKNOWN ? labels.comm : owner);
        uint32_t index = id_map_intern(&indexes, key, (uint32_t)encoder->tracks.len + 1) - 1;

        if (index >= encoder->tracks.len)
            vector_push(&encoder->tracks, (struct track){ labels });
        encoder->tracks.items[index].labels = labels;
        track_add(&encoder->tracks.items[index], sample->node, sample->weight);
    }
}

static void write_stack(struct encoder *encoder, uint32_t node)
{
    const struct stack_node *nodes = encoder->profile->tree.nodes.items;
    struct buffer *out = &encoder->file->text;

    for (; node != encoder->profile->top; node = nodes[node].parent)
        vector_push(&encoder->frames, nodes[node].frame);
    buffer_append_byte(out, '[');
    while (encoder->frames.len) {
        buffer_append_number(
            out, numbered_names_use(&encoder->used, encoder->frames.items[--encoder->frames.len]));
        buffer_append_byte(out, encoder->frames.len ? ',' : ']');
    }
}

static void write_track(struct encoder *encoder, const struct track *track)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    struct buffer *out = &encoder->file->text;

    buffer_append(&name, track->labels.comm ? name_table_get(encoder->profile->names, track->labels.comm)
                                            : encoder->unit.name);
    if (track->labels.tid != ID_UNKNOWN)
        buffer_printf(&name, " (%d)", track->labels.tid);
    json_append_up_to_list(out,
                           json_pack("{ss so ss si so}", "type", "sampled", "name",
                                     json_from_slice(buffer_slice(&name)), "unit",
                                     encoder->unit.kind == UNIT_NANOSECONDS ? "nanoseconds" : "none",
                                     "startValue", 0, "endValue", json_from_count(track->weight)),
                           "samples");
    for (size_t i = 0; i < track->stacks.len && output_file_drain(encoder->file); i++) {
        buffer_append_string(out, i ? ",\n" : "\n");
        write_stack(encoder, track->stacks.items[i].node);
    }
    buffer_append_string(out, "],\n\"weights\": [");
    for (size_t i = 0; i < track->stacks.len && output_file_drain(encoder->file); i++) {
        buffer_append_string(out, i ? "," : "");
        buffer_append_number(out, track->stacks.items[i].weight);
    }
    buffer_append_string(out, "]}");
}

static void write_frames(struct encoder *encoder)
{
    for (size_t i = 0; i < encoder->used.ids.len && output_file_drain(encoder->file); i++) {
        struct slice name = name_table_get(encoder->profile->names, encoder->used.ids.items[i]);

        buffer_append_string(&encoder->file->text, i ? ",\n" : "\n");
        json_append(&encoder->file->text, json_pack("{so}", "name", json_from_slice(name)));
    }
}

static struct error *write_document(struct output_file *file, void *result,
                                    const struct write_options *options)
{
    const struct profile *profile = result;
    struct weight_unit unit = profile_unit(profile);
    bool in_time_order = options->is_in_time_order;
    struct encoder encoder = { file, profile, unit };
    size_t heaviest = 0;

    for (size_t i = 0; in_time_order && i < profile->timelines.len; i++)
        gather_threads(&encoder, &profile->timelines.items[i]);
    if (!encoder.tracks.len)
        gather_all(&encoder);
    numbered_names_init(&encoder.used, profile->names);
    buffer_append_string(&file->text, "{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\", "
                                      "\"exporter\": \"foldstack\", \"profiles\": [");
    for (size_t i = 0; i < encoder.tracks.len; i++) {
        buffer_append_string(&file->text, i ? ",\n" : "\n");
        write_track(&encoder, &encoder.tracks.items[i]);
        vector_deinit(&encoder.tracks.items[i].stacks);
        heaviest = encoder.tracks.items[i].weight > encoder.tracks.items[heaviest].weight ? i : heaviest;
    }
    buffer_printf(&file->text, "],\n\"activeProfileIndex\": %zu, \"shared\": {\"frames\": [", heaviest);
    write_frames(&encoder);
    buffer_append_string(&file->text, "]}}\n");
    numbered_names_deinit(&encoder.used);
    vector_deinit(&encoder.tracks);
    vector_deinit(&encoder.frames);
    return NULL;
}

const struct writer speedscope_writer = {
    .name = "speedscope",
    .suffix = ".json",
    .shows = RESULT_PROFILE,
    .write = write_document,
};
