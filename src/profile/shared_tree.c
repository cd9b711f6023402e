#include "profile/shared_tree.h"

/* How many nodes ahead of the one that is being added the tables are prefetched. */
#define PREFETCH_DISTANCE THRESHOLD(48, 3)

void shared_tree_init(struct shared_tree *tree)
{
    *tree = (struct shared_tree){ .move_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                                  .nodes.used = 1 };
    stack_tree_init(&tree->arrays);
    for (size_t i = 0; i < ARRAY_LEN(tree->stripes); i++)
        pthread_mutex_init(&tree->stripes[i].lock, NULL);
}

void shared_tree_deinit(struct shared_tree *tree)
{
    pthread_rwlock_destroy(&tree->move_lock);
    stack_tree_deinit(&tree->arrays);
    for (size_t i = 0; i < ARRAY_LEN(tree->stripes); i++) {
        pthread_mutex_destroy(&tree->stripes[i].lock);
        id_map_deinit(&tree->stripes[i].branches);
    }
}

/* `promised` is read before the length. If a thread finishes adding in between, its nodes then count twice,
 * which is safe. */
static size_t needed(const struct tree_room *room)
{
    size_t promised = room->promised;

    return promised + room->used;
}

/* Returns with `move_lock` held for reading. */
static void make_room(struct shared_tree *tree, const struct stack_tree *from)
{
    tree->nodes.promised += from->nodes.len;
    tree->tallies.promised += from->tallies.len;
    for (;;) {
        pthread_rwlock_rdlock(&tree->move_lock);

        size_t nodes = needed(&tree->nodes), tallies = needed(&tree->tallies);
        if (nodes >= STACK_NONE)
            memory_exhausted();
        if (nodes <= tree->arrays.nodes.capacity && tallies <= tree->arrays.tallies.capacity)
            return;
        pthread_rwlock_unlock(&tree->move_lock);
        pthread_rwlock_wrlock(&tree->move_lock);
        mapped_vector_reserve(&tree->arrays.nodes, nodes);
        mapped_vector_reserve(&tree->arrays.tallies, tallies);
        pthread_rwlock_unlock(&tree->move_lock);
    }
}

static struct tree_stripe *stripe_of(struct shared_tree *tree, uint32_t number)
{
    return &tree->stripes[number % ARRAY_LEN(tree->stripes)];
}

static struct tree_stripe *lock_stripe(struct shared_tree *tree, uint32_t number)
{
    struct tree_stripe *stripe = stripe_of(tree, number);

    pthread_mutex_lock(&stripe->lock);
    return stripe;
}

static uint32_t new_tally(struct shared_tree *tree, struct tally amount)
{
    size_t index = tree->tallies.used++;

    tree->arrays.tallies.items[index] = amount;
    return (uint32_t)index + 1;
}

static void add_tally(struct shared_tree *tree, uint32_t node, struct tally amount)
{
    struct tree_stripe *stripe = lock_stripe(tree, node);
    uint32_t *index = &tree->arrays.nodes.items[node].tally;

    if (*index)
        tally_add(&tree->arrays.tallies.items[*index - 1], amount);
    else
        *index = new_tally(tree, amount);
    pthread_mutex_unlock(&stripe->lock);
}

/* The node after a chain's last may be half written by another thread. Its parent is written last, and is 0
 * until then. */
static bool is_next_in_chain(const struct shared_tree *tree, uint32_t parent, uint32_t frame)
{
    const struct stack_node *next = &tree->arrays.nodes.items[parent + 1];

    return parent != STACK_ROOT && __atomic_load_n(&next->parent, __ATOMIC_ACQUIRE) == parent &&
           next->frame == frame;
}

/* Copies the chain of `from` that starts at `first`, and returns its length. */
static uint32_t add_chain(struct shared_tree *tree, const struct stack_tree *from, uint32_t first,
                          uint32_t *places)
{
    const struct stack_node *chain = &from->nodes.items[first];
    uint32_t len = 1;

    while (first + len < from->nodes.len && chain[len].parent == first + len - 1)
        len++;

    uint32_t start = (uint32_t)atomic_fetch_add(&tree->nodes.used, len);
    struct stack_node *copy = &tree->arrays.nodes.items[start];
    for (uint32_t i = 0; i < len; i++) {
        if (i)
            copy[i].parent = start + i - 1;
        copy[i].frame = chain[i].frame;
        if (chain[i].tally)
            copy[i].tally = new_tally(tree, *stack_tree_tally(from, first + i));
        places[first + i] = start + i;
    }
    __atomic_store_n(&copy->parent, places[chain->parent], __ATOMIC_RELEASE);
    return len;
}

/* Returns how many nodes it has added, from `index` on. */
static uint32_t add_node(struct shared_tree *tree, const struct stack_tree *from, uint32_t index,
                         uint32_t *places)
{
    const struct stack_node *node = &from->nodes.items[index];
    uint32_t parent = places[node->parent];

    places[index] = parent + 1;
    if (!is_next_in_chain(tree, parent, node->frame)) {
        struct tree_stripe *stripe = lock_stripe(tree, parent + node->frame);
        uint64_t key = stack_branch_key(parent, node->frame);
        uint32_t added = 0;

        places[index] = id_map_get(&stripe->branches, key);
        if (!places[index]) {
            added = add_chain(tree, from, index, places);
            id_map_intern(&stripe->branches, key, places[index]);
        }
        pthread_mutex_unlock(&stripe->lock);
        if (added)
            return added;
    }
    if (node->tally)
        add_tally(tree, places[index], *stack_tree_tally(from, index));
    return 0;
}

/* Most chains hang from a node that was placed long before them, so what add_node() will read is known early.
 */
static void prefetch_node(struct shared_tree *tree, struct stack_node node, const uint32_t *places,
                          uint32_t placed)
{
    if (node.parent >= placed)
        return;

    uint32_t parent = places[node.parent];
    __builtin_prefetch(&tree->arrays.nodes.items[parent + 1]);
    id_map_prefetch(&stripe_of(tree, parent + node.frame)->branches, stack_branch_key(parent, node.frame));
}

size_t shared_tree_add(struct shared_tree *tree, const struct stack_tree *from, id_vector *places)
{
    size_t total = 0;

    vector_reserve(places, from->nodes.len);
    places->len = from->nodes.len;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a tree has at least its root */
    places->items[STACK_ROOT] = STACK_ROOT;
    make_room(tree, from);
    for (uint32_t i = 1, ahead = 1, added; i < from->nodes.len; i += MAX_OF(added, 1)) {
        for (; ahead < MIN_OF((size_t)i + PREFETCH_DISTANCE, from->nodes.len); ahead++)
            prefetch_node(tree, from->nodes.items[ahead], places->items, i);
        added = add_node(tree, from, i, places->items);
        total += added;
    }
    tree->nodes.promised -= from->nodes.len;
    tree->tallies.promised -= from->tallies.len;
    pthread_rwlock_unlock(&tree->move_lock);
    return total;
}

void shared_tree_take(struct shared_tree *tree, struct stack_tree *out)
{
    stack_tree_deinit(out);
    pthread_rwlock_wrlock(&tree->move_lock);
    *out = tree->arrays;
    out->nodes.len = atomic_exchange(&tree->nodes.used, 1);
    out->tallies.len = atomic_exchange(&tree->tallies.used, 0);
    out->lacks_branches = true;
    stack_tree_init(&tree->arrays);
    for (size_t i = 0; i < ARRAY_LEN(tree->stripes); i++)
        id_map_deinit(&tree->stripes[i].branches);
    pthread_rwlock_unlock(&tree->move_lock);
}

static void swap_stacks(struct shared_tree *tree, struct shared_tree *other)
{
    struct stack_tree arrays = tree->arrays;

    tree->arrays = other->arrays;
    other->arrays = arrays;
    other->nodes.used = atomic_exchange(&tree->nodes.used, other->nodes.used);
    other->tallies.used = atomic_exchange(&tree->tallies.used, other->tallies.used);
    for (size_t i = 0; i < ARRAY_LEN(tree->stripes); i++) {
        struct id_map branches = tree->stripes[i].branches;

        tree->stripes[i].branches = other->stripes[i].branches;
        other->stripes[i].branches = branches;
    }
}

static bool should_swap(const struct shared_tree *tree, const struct shared_tree *from)
{
    return !tree->is_pinned && from->nodes.used > tree->nodes.used;
}

void shared_tree_join(struct shared_tree *tree, struct shared_tree *from, id_vector *places)
{
    CLEANUP(stack_tree_deinit) struct stack_tree copied = { 0 };
    id_vector unused_places = { 0 };

    if (places)
        tree->is_pinned = true;
    if (should_swap(tree, from)) {
        pthread_rwlock_wrlock(&tree->move_lock);
        /* Others may have added while this thread waited. */
        if (should_swap(tree, from))
            swap_stacks(tree, from);
        pthread_rwlock_unlock(&tree->move_lock);
    }
    shared_tree_take(from, &copied);
    shared_tree_add(tree, &copied, places ? places : &unused_places);
    vector_deinit(&unused_places);
}
