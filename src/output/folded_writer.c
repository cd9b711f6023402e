#include "output/folded_writer.h"

#include "profile/stack_walk.h"

/* The text of the current stack. Only the frames that differ from the last one's are looked up. */
struct stack_text {
    struct buffer bytes;
    VECTOR(size_t) ends; /* of each frame, with the `;` after it */
};

static void stack_text_update(struct stack_text *text, const struct stack_walk *walk)
{
    text->ends.len = MIN_OF(walk->kept, text->ends.len);
    text->bytes.len = text->ends.items && text->ends.len ? *vector_last(&text->ends) : 0;
    for (size_t i = walk->kept; i < walk->frames.len; i++) {
        buffer_append(&text->bytes, name_table_get(walk->names, walk->frames.items[i]));
        buffer_append_byte(&text->bytes, ';');
        vector_push(&text->ends, text->bytes.len);
    }
}

void folded_append_stack(struct buffer *out, const struct profile *profile, uint32_t node)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    size_t len = 0;

    for (uint32_t at = node; at != profile->top; at = nodes[at].parent)
        len += name_table_get(profile->names, nodes[at].frame).len + (at != node);

    /* A node knows only its caller, so the text is written from its end. */
    char *start = buffer_reserve(out, len) + len;
    for (uint32_t at = node; at != profile->top; at = nodes[at].parent) {
        struct slice name = name_table_get(profile->names, nodes[at].frame);

        if (at != node)
            *--start = ';';
        start -= name.len;
        memcpy(start, name.data, name.len);
    }
    out->len += len;
}

static void write_line(struct output_file *file, const struct profile *profile, uint32_t node,
                       uint64_t weight)
{
    if (node == STACK_NONE || !output_file_drain(file))
        return;
    folded_append_stack(&file->text, profile, node);
    buffer_append_byte(&file->text, ' ');
    buffer_append_number(&file->text, weight);
    buffer_append_byte(&file->text, '\n');
}

void folded_write_in_time_order(struct output_file *file, const struct profile *profile)
{
    uint32_t node = STACK_NONE;
    uint64_t weight = 0;

    vector_for_each (timeline, &profile->timelines) {
        for (size_t i = 0; i < timeline->len; i++) {
            const struct moment *moment = &timeline->moments[i];

            if (moment->node == STACK_NONE)
                continue;
            if (moment->node != node) {
                write_line(file, profile, node, weight);
                node = moment->node;
                weight = 0;
            }
            weight += moment->weight;
        }
    }
    write_line(file, profile, node, weight);
}

static void write_sorted(struct output_file *file, const struct profile *profile, struct slice prefix,
                         bool is_comparison)
{
    struct stack_text text = { 0 };
    struct stack_walk walk;

    stack_walk_init(&walk, &profile->tree, profile->names, profile->top);
    while (output_file_drain(file) && stack_walk_next(&walk)) {
        stack_text_update(&text, &walk);
        buffer_append(&file->text, prefix);
        buffer_append(&file->text, buffer_slice(&text.bytes));
        file->text.data[file->text.len - 1] = ' ';
        if (is_comparison) {
            buffer_append_number(&file->text, stack_tree_tally(&profile->tree, walk.node)->before);
            buffer_append_byte(&file->text, ' ');
        }
        buffer_append_number(&file->text, stack_tree_tally(&profile->tree, walk.node)->weight);
        buffer_append_byte(&file->text, '\n');
    }
    stack_walk_deinit(&walk);
    buffer_deinit(&text.bytes);
    vector_deinit(&text.ends);
}

void folded_write(struct output_file *file, const struct profile *profile)
{
    write_sorted(file, profile, SLICE(""), false);
}

void folded_write_with_prefix(struct output_file *file, const struct profile *profile, struct slice prefix)
{
    write_sorted(file, profile, prefix, false);
}

void folded_write_comparison(struct output_file *file, const struct profile *comparison)
{
    write_sorted(file, comparison, SLICE(""), true);
}
