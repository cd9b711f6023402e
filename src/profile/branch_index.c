#include "profile/branch_index.h"

/* An array of these is a set of nodes that can tell how many of them come before a node. */
struct ranked_word {
    uint32_t bits, before;
};

static void set_add(struct ranked_word *set, uint32_t node)
{
    set[node / 32].bits |= 1U << node % 32;
}

static bool set_has(const struct ranked_word *set, uint32_t node)
{
    return set[node / 32].bits >> node % 32 & 1;
}

/* Returns the number of members. */
static uint32_t set_finish(struct ranked_word *set, size_t words)
{
    uint32_t count = 0;

    for (size_t i = 0; i < words; i++) {
        set[i].before = count;
        count += (uint32_t)__builtin_popcount(set[i].bits);
    }
    return count;
}

/* How many members are not above `node`. */
static uint32_t set_rank(const struct ranked_word *set, uint32_t node)
{
    return set[node / 32].before + (uint32_t)__builtin_popcount(set[node / 32].bits << (31 - node % 32));
}

struct chain_start {
    uint32_t node, parent, fork_rank;
    uint32_t chains;
};

void branch_index_init(struct branch_index *index, const struct stack_tree *tree)
{
    size_t words = tree->nodes.len / 32 + 1;
    CLEANUP(memory_release) struct ranked_word *firsts = memory_zeroed(words, sizeof(*firsts));
    struct ranked_word *forks = memory_zeroed(words, sizeof(*forks));
    VECTOR(struct chain_start) chains = { 0 };

    mapped_vector_push(&chains, (struct chain_start){ STACK_ROOT, STACK_NONE, .chains = 1 });
    for (uint32_t node = 1; node < tree->nodes.len; node++) {
        uint32_t parent = tree->nodes.items[node].parent;

        if (parent + 1 == node)
            continue;
        mapped_vector_push(&chains, (struct chain_start){ node, parent, .chains = 1 });
        set_add(firsts, node);
        set_add(forks, parent);
    }
    set_finish(firsts, words);

    /* A counting sort by fork. */
    size_t fork_count = set_finish(forks, words);
    uint32_t *starts = memory_zeroed(fork_count + 2, sizeof(*starts));
    struct branch *branches = memory_resize(NULL, chains.len, sizeof(*branches));
    for (size_t i = 1; i < chains.len; i++) {
        chains.items[i].fork_rank = set_rank(forks, chains.items[i].parent);
        starts[chains.items[i].fork_rank]++;
    }
    for (size_t i = 1; i < fork_count + 2; i++)
        starts[i] += starts[i - 1];
    for (size_t i = chains.len; --i > 0;) {
        struct chain_start chain = chains.items[i];

        chains.items[set_rank(firsts, chain.parent)].chains += chain.chains;
        branches[--starts[chain.fork_rank]] = (struct branch){ chain.node, chain.chains };
    }
    *index = (struct branch_index){ forks, starts, branches, (uint32_t)chains.len };
    mapped_vector_deinit(&chains);
}

void branch_index_deinit(struct branch_index *index)
{
    free(index->forks);
    free(index->starts);
    free(index->branches);
}

struct branch_list branch_index_get(const struct branch_index *index, uint32_t node)
{
    if (!set_has(index->forks, node))
        return (struct branch_list){ 0 };

    const uint32_t *start = &index->starts[set_rank(index->forks, node)];
    return (struct branch_list){ &index->branches[start[0]], start[1] - start[0] };
}
