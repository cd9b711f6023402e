#include "output/folded_writer.h"

#include "analysis/comparison.h"
#include "output/text_pool.h"
#include "profile/stack_walk.h"

static size_t stack_len(const struct profile *profile, uint32_t node)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    size_t len = 0;

    for (uint32_t at = node; at != profile->top && at != STACK_ROOT; at = nodes[at].parent)
        len += name_table_get(profile->names, nodes[at].frame).len + (at != node);
    return len;
}

void folded_append_stack(struct buffer *out, const struct profile *profile, uint32_t node)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    size_t len = stack_len(profile, node);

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

/* Writes one line for each stretch of equal stacks in the sorted timelines. */
static void write_in_time_order(struct output_file *file, const struct profile *profile)
{
    uint32_t node = STACK_NONE;
    uint64_t weight = 0;

    vector_for_each (timeline, &profile->timelines) {
        for (size_t i = 0; i < timeline->len; i++) {
            const struct timed_sample *sample = &timeline->samples[i];

            if (sample->node == STACK_NONE)
                continue;
            if (sample->node != node) {
                write_line(file, profile, node, weight);
                node = sample->node;
                weight = 0;
            }
            weight += sample->weight;
        }
    }
    write_line(file, profile, node, weight);
}

struct sorted_text {
    const struct profile *profile;
    const uint64_t *befores; /* of a comparison, by node; else NULL */
    struct stack_walk walk;
    size_t piece_stacks;
};

struct printer {
    struct sorted_text *whole;
    struct stack_walk walk;
    struct stack_text text;
};

static void *printer_create(void *context)
{
    struct printer *printer = memory_new(struct printer);

    printer->whole = context;
    stack_walk_init_part(&printer->walk, &printer->whole->walk);
    return printer;
}

static void printer_destroy(void *self)
{
    struct printer *printer = self;

    stack_walk_deinit(&printer->walk);
    stack_text_deinit(&printer->text);
    free(printer);
}

static bool take_piece(void *self)
{
    struct printer *printer = self;

    return stack_walk_hand_over(&printer->whole->walk, &printer->walk, printer->whole->piece_stacks);
}

static bool print_line(void *self, struct buffer *out)
{
    struct printer *printer = self;

    if (!stack_walk_next(&printer->walk))
        return false;

    const struct tally *tally = stack_tree_tally(printer->walk.tree, printer->walk.node);
    stack_text_update(&printer->text, &printer->walk);
    buffer_append(out, buffer_slice(&printer->text.bytes));
    out->data[out->len - 1] = ' ';
    if (printer->whole->befores) {
        buffer_append_number(out, printer->whole->befores[printer->walk.node]);
        buffer_append_byte(out, ' ');
    }
    buffer_append_number(out, tally->weight);
    buffer_append_byte(out, '\n');
    return true;
}

static size_t estimate_line_len(const struct profile *profile)
{
    size_t stride = profile->tree.nodes.len / 64 + 1, len = 0, count = 0;

    for (size_t node = 0; node < profile->tree.nodes.len; node += stride, count++)
        len += stack_len(profile, (uint32_t)node);
    return len / MAX_OF(count, 1) + sizeof(" 1000000");
}

static void write_sorted(struct output_file *file, struct sorted_text *text, unsigned threads)
{
    const struct profile *profile = text->profile;

    text->piece_stacks = text_pool_piece_size(threads) / estimate_line_len(profile) + 1;
    stack_walk_init(&text->walk, &profile->tree, profile->names, profile->top);
    threads = (unsigned)MIN_OF(threads, profile->tree.tallies.len / text->piece_stacks + 1);
    text_pool_write(
        file, &(struct text_task){ threads, printer_create, printer_destroy, take_piece, print_line, text });
    stack_walk_deinit(&text->walk);
}

void folded_write(struct output_file *file, const struct profile *profile, unsigned threads)
{
    write_sorted(file, &(struct sorted_text){ .profile = profile }, threads);
}

static struct error *write_profile(struct output_file *file, void *result,
                                   const struct write_options *options)
{
    if (options->is_in_time_order)
        write_in_time_order(file, result);
    else
        folded_write(file, result, options->threads);
    return NULL;
}

static struct error *write_comparison(struct output_file *file, void *result,
                                      const struct write_options *options)
{
    struct comparison *comparison = result;

    if (options->normalizes)
        comparison_normalize(comparison);
    write_sorted(file,
                 &(struct sorted_text){ .profile = comparison->profile, .befores = comparison->befores },
                 options->threads);
    return NULL;
}

const struct writer folded_writer = {
    .name = "folded",
    .suffix = ".folded",
    .shows = RESULT_PROFILE,
    .is_mergeable = true,
    .write = write_profile,
};

const struct writer comparison_folded_writer = {
    .name = "folded",
    .suffix = ".folded",
    .shows = RESULT_COMPARISON,
    .write = write_comparison,
};
