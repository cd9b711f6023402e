#include "profile/stack_walk.h"

#include "support/random.h"
#include "support/testing.h"

#define STACKS 3000

static void add_random_stack(struct stack_tree *tree, struct name_table *names, struct random *random)
{
    /* These sort on both sides of the `;`, and are prefixes of each other. */
    static const char *const frames[] = { "a", "a b", "a:", "a<", "ab", "a\xff", " ", "b" };
    uint32_t node = STACK_ROOT;

    for (size_t depth = 1 + random_below(random, 4); depth; depth--)
        node = stack_tree_child(tree, node,
                                name_table_intern(names, slice_from_string(random_pick(random, frames))));
    stack_tree_add(tree, node, (struct tally){ .weight = 3, .samples = 1 });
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

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        merged_trees_come_out_in_byte_order_with_each_stack_once) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
