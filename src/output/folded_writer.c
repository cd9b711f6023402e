#include "output/folded_writer.h"

#include "profile/stack_walk.h"

/* The text of the current stack. Only the frames that differ from the last one's are looked up. */
struct stack_text {
    struct buffer bytes;
    VECTOR(size_t) ends; /* of each frame, with the `;` after it */
};

static void stack_text_update(struct stack_text *text, const struct stack_walk *walk)
{
    text->ends.len = walk->kept;
    text->bytes.len = walk->kept ? text->ends.items[walk->kept - 1] : 0;
    for (size_t i = walk->kept; i < walk->frames.len; i++) {
        buffer_append(&text->bytes, name_table_get(walk->names, walk->frames.items[i]));
        buffer_append_byte(&text->bytes, ';');
        vector_push(&text->ends, text->bytes.len);
    }
}

uint64_t folded_write(struct output_file *file, const struct profile *profile)
{
    struct stack_text text = { 0 };
    struct stack_walk walk;
    uint64_t count = 0;

    stack_walk_init(&walk, &profile->tree, profile->names, profile->top);
    for (; output_file_drain(file) && stack_walk_next(&walk); count++) {
        stack_text_update(&text, &walk);
        buffer_append(&file->text, buffer_slice(&text.bytes));
        file->text.data[file->text.len - 1] = ' ';
        buffer_append_number(&file->text, stack_tree_tally(&profile->tree, walk.node)->weight);
        buffer_append_byte(&file->text, '\n');
    }
    stack_walk_deinit(&walk);
    buffer_deinit(&text.bytes);
    vector_deinit(&text.ends);
    return count;
}
