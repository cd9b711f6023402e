#include "profile/stack_walk.h"

#include "support/random.h"
#include "support/testing.h"

#define STACKS 3000

static uint32_t add_random_frames(struct stack_tree *tree, struct name_table *names, struct random *random)
{
    /* These sort on both sides of the `;`, and are prefixes of each other. */
    static const char *const frames[] = { "a", "a b", "a:", "a<", "ab", "a\xff", " ", "b" };
    uint32_t node = STACK_ROOT;

    for (size_t depth = 1 + random_below(random, 4); depth; depth--)
        node = stack_tree_child(tree, node,
                                name_table_intern(names, slice_from_string(random_pick(random, frames))));
    return node;
}

static void add_random_stack(struct stack_tree *tree, struct name_table *names, struct random *random)
{
    stack_tree_add(tree, add_random_frames(tree, names, random), (struct tally){ .weight = 3, .samples = 1 });
}

static void merged_trees_come_out_in_byte_order_with_each_stack_once(void **state)
{
    struct name_table *names = name_table_create();
    struct stack_tree trees[2];
    struct random random = { 1 };
    struct buffer previous = { 0 };
    struct stack_walk walk;
    id_vector places = { 0 };
    uint64_t weight = 0;

    stack_tree_init(&trees[0]);
    stack_tree_init(&trees[1]);
    for (int i = 0; i < STACKS; i++)
        add_random_stack(&trees[i % 2], names, &random);
    stack_tree_merge(&trees[0], &trees[1], &places);

    stack_walk_init(&walk, &trees[0], names, STACK_ROOT);
    while (stack_walk_next(&walk)) {
        struct buffer text = { 0 };

        vector_for_each (frame, &walk.frames)
            buffer_printf(&text, "%s%s", text.len ? ";" : "", name_table_get(names, *frame).data);
        assert_true(slice_compare(buffer_slice(&previous), buffer_slice(&text)) < 0);
        buffer_deinit(&previous);
        previous = text;
        weight += stack_tree_tally(&trees[0], walk.node)->weight;
    }
    assert_int_equal(weight, 3 * STACKS);

    stack_walk_deinit(&walk);
    buffer_deinit(&previous);
    vector_deinit(&places);
    stack_tree_deinit(&trees[0]);
    stack_tree_deinit(&trees[1]);
    name_table_destroy(names);
}

static void parts_together_visit_what_the_whole_does(void **state)
{
    struct name_table *names = name_table_create();
    struct random random = { 2 };
    struct stack_tree tree;

    stack_tree_init(&tree);
    for (int i = 0; i < STACKS; i++)
        add_random_stack(&tree, names, &random);
    for (size_t count = 1; count < STACKS; count *= 3) {
        struct stack_walk plain, whole, parts[2];
        size_t pieces = 0;

        stack_walk_init(&plain, &tree, names, STACK_ROOT);
        stack_walk_init(&whole, &tree, names, STACK_ROOT);
        stack_walk_init_part(&parts[0], &whole);
        stack_walk_init_part(&parts[1], &whole);
        for (struct stack_walk *part = parts; stack_walk_hand_over(&whole, part, count);
             part = &parts[++pieces % 2]) {
            while (stack_walk_next(part)) {
                assert_true(stack_walk_next(&plain));
                assert_int_equal(part->node, plain.node);
                assert_int_equal(part->frames.len, plain.frames.len);
                assert_memory_equal(part->frames.items, plain.frames.items,
                                    plain.frames.len * sizeof(uint32_t));
            }
        }
        assert_false(stack_walk_next(&plain));
        assert_true(pieces >= tree.tallies.len / count / 4);
        stack_walk_deinit(&parts[0]);
        stack_walk_deinit(&parts[1]);
        stack_walk_deinit(&whole);
        stack_walk_deinit(&plain);
    }
    stack_tree_deinit(&tree);
    name_table_destroy(names);
}

/* A filter leaves such subtrees, and the writer prints only the frames from `kept` on. */
static void kept_frames_are_those_of_the_last_stack_despite_subtrees_with_no_stacks(void **state)
{
    struct name_table *names = name_table_create();
    struct random random = { 3 };
    struct stack_tree tree;

    stack_tree_init(&tree);
    for (int i = 0; i < STACKS; i++) {
        if (i % 20)
            add_random_frames(&tree, names, &random);
        else
            add_random_stack(&tree, names, &random);
    }
    for (size_t count = 1; count < STACKS; count *= 3) {
        struct stack_walk whole, part;
        uint32_t last[4] = { 0 };
        size_t visited = 0;

        stack_walk_init(&whole, &tree, names, STACK_ROOT);
        stack_walk_init_part(&part, &whole);
        while (stack_walk_hand_over(&whole, &part, count)) {
            for (; stack_walk_next(&part); visited++) {
                assert_memory_equal(part.frames.items, last, part.kept * sizeof(*last));
                memset(last, 0, sizeof(last));
                memcpy(last, part.frames.items, part.frames.len * sizeof(*last));
            }
        }
        assert_int_equal(visited, tree.tallies.len);
        stack_walk_deinit(&part);
        stack_walk_deinit(&whole);
    }
    stack_tree_deinit(&tree);
    name_table_destroy(names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merged_trees_come_out_in_byte_order_with_each_stack_once),
        cmocka_unit_test(parts_together_visit_what_the_whole_does),
        cmocka_unit_test(kept_frames_are_those_of_the_last_stack_despite_subtrees_with_no_stacks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
