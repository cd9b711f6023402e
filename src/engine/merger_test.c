#include "engine/merger.h"

#include "engine/worker_pool.h"
#include "support/random.h"
#include "support/testing.h"

#define TREES 200

struct merging {
    struct merger merger;
    _Atomic uint64_t next_seed;
    struct stack_tree shed;
};

static void add_random_stacks(struct stack_tree *tree, uint64_t seed)
{
    struct random random = { seed };

    for (int stack = 0; stack < 100; stack++) {
        uint32_t node = STACK_ROOT;

        for (size_t depth = 1 + random_below(&random, 12); depth; depth--)
            node = stack_tree_child(tree, node, (uint32_t)random_below(&random, 3));
        stack_tree_add(tree, node, (struct tally){ .weight = seed, .samples = 1 });
    }
}

static void keep_shed_stacks(void *context, struct profile *profile)
{
    id_vector places = { 0 };

    stack_tree_merge(context, &profile->tree, &places);
    vector_deinit(&places);
}

static void add_trees(void *context)
{
    struct merging *merging = context;
    range_vector unmoved = { 0 };
    struct stack_tree tree;

    stack_tree_init(&tree);
    for (uint64_t seed; (seed = merging->next_seed++) < TREES;) {
        add_random_stacks(&tree, seed);
        merger_add_tree(&merging->merger, &tree, &unmoved);
        merger_shed_tree(&merging->merger, 12000, keep_shed_stacks, &merging->shed);
    }
    stack_tree_deinit(&tree);
}

static void trees_added_at_once_equal_one_made_alone(void **state)
{
    struct merging merging = { 0 };
    struct stack_tree *got = &merging.merger.profile.tree, want;
    id_vector places = { 0 };

    merger_init(&merging.merger, NULL);
    stack_tree_init(&merging.shed);
    assert_null(worker_pool_run(&(struct pool_task){ .threads = 6, .work = add_trees, .context = &merging }));
    assert_true(merging.shed.nodes.len > 1);
    shared_tree_take(&merging.merger.stacks, got);
    stack_tree_merge(got, &merging.shed, &places);

    stack_tree_init(&want);
    for (uint64_t seed = 0; seed < TREES; seed++)
        add_random_stacks(&want, seed);
    assert_int_equal(got->nodes.len, want.nodes.len);
    assert_int_equal(got->tallies.len, want.tallies.len);
    /* Merging finds each node's twin, and doubles its tally. */
    stack_tree_merge(&want, got, &places);
    for (uint32_t node = 1; node < got->nodes.len; node++) {
        const struct tally *tally = stack_tree_tally(got, node);

        if (tally)
            assert_int_equal(stack_tree_tally(&want, places.items[node])->weight, 2 * tally->weight);
    }
    vector_deinit(&places);
    stack_tree_deinit(&want);
    stack_tree_deinit(&merging.shed);
    merger_deinit(&merging.merger);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(trees_added_at_once_equal_one_made_alone) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
