#include "formats/perf_data/address_space.h"

#include "base/hash.h"

struct address_space *address_space_hold(struct address_space *space)
{
    if (space)
        space->holders++;
    return space;
}

void address_space_release(struct address_space *space)
{
    if (!space || --space->holders)
        return;
    address_space_release(space->below);
    address_space_release(space->above);
    free(space);
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
    while (space && (address < space->mapping.start || address >= space->mapping.end))
        space = address < space->mapping.start ? space->below : space->above;
    return space ? &space->mapping : NULL;
}

/* Takes over the caller's hold on both sides, as join() does. */
static struct address_space *node_create(struct address_space *below, struct mapping mapping,
                                         struct address_space *above)
{
    struct address_space *node = memory_new(struct address_space);

    *node = (struct address_space){ .holders = 1, .mapping = mapping, .below = below, .above = above };
    return node;
}

static struct address_space *join(struct address_space *low, struct address_space *high)
{
    if (!low || !high)
        return low ? low : high;

    bool is_low_on_top = hash_number(low->mapping.start) > hash_number(high->mapping.start);
    struct address_space *top = is_low_on_top ? low : high;
    struct address_space *below = address_space_hold(top->below), *above = address_space_hold(top->above);
    struct mapping mapping = top->mapping;

    address_space_release(top);
    return is_low_on_top ? node_create(below, mapping, join(above, high))
                         : node_create(join(low, below), mapping, above);
}

/* These two leave out a mapping that lies across the address. */
static struct address_space *part_below(const struct address_space *space, uint64_t address)
{
    if (!space)
        return NULL;
    if (space->mapping.end > address)
        return part_below(space->below, address);
    return node_create(address_space_hold(space->below), space->mapping, part_below(space->above, address));
}

static struct address_space *part_from(const struct address_space *space, uint64_t address)
{
    if (!space)
        return NULL;
    if (space->mapping.start < address)
        return part_from(space->above, address);
    return node_create(part_from(space->below, address), space->mapping, address_space_hold(space->above));
}

/* What `mapping` has between two addresses; it may be NULL. */
static struct address_space *remnant(const struct mapping *mapping, uint64_t start, uint64_t end)
{
    struct mapping part = mapping ? *mapping : (struct mapping){ 0 };

    part.start = MAX_OF(part.start, start);
    part.end = MIN_OF(part.end, end);
    return part.start < part.end ? node_create(NULL, part, NULL) : NULL;
}

static bool overlaps(const struct address_space *space, struct mapping added)
{
    while (space && (added.end <= space->mapping.start || added.start >= space->mapping.end))
        space = added.start < space->mapping.start ? space->below : space->above;
    return space;
}

/* Takes over the caller's hold. A node that nobody else holds is changed in place, so a program that is
 * starting up costs one new node for each library. */
static struct address_space *add_in_gap(struct address_space *space, struct mapping added)
{
    struct address_space *top = space;

    if (!space || hash_number(added.start) > hash_number(space->mapping.start)) {
        top = node_create(part_below(space, added.start), added, part_from(space, added.end));
        address_space_release(space);
        return top;
    }
    if (space->holders > 1) {
        top = node_create(address_space_hold(space->below), space->mapping, address_space_hold(space->above));
        address_space_release(space);
    }

    struct address_space **side = added.start < top->mapping.start ? &top->below : &top->above;
    *side = add_in_gap(*side, added);
    return top;
}

/* Takes over the caller's hold. The result's root is a new node. */
static struct address_space *add_over_others(struct address_space *old, struct mapping added)
{
    const struct mapping *last = address_space_find(old, added.end - 1);
    struct address_space *low =
        join(part_below(old, added.start), remnant(address_space_find(old, added.start), 0, added.start));
    struct address_space *high = join(remnant(last, added.end, UINT64_MAX), part_from(old, added.end));

    address_space_release(old);
    return join(join(low, node_create(NULL, added, NULL)), high);
}

void address_space_add(struct address_space **space, struct mapping added)
{
    static atomic_uint spaces_made;

    *space = overlaps(*space, added) ? add_over_others(*space, added) : add_in_gap(*space, added);
    (*space)->number = ++spaces_made;
}

/* Adds `rest` in the gaps between the JIT's mappings in `node`, and moves its start past the last of them. */
static void fill_gaps(struct address_space **space, const struct address_space *node, struct mapping *rest)
{
    if (!node)
        return;

    const struct mapping *own = &node->mapping;
    if (rest->start < own->start)
        fill_gaps(space, node->below, rest);
    if (own->start < rest->end && own->end > rest->start &&
        (own->image->kind == IMAGE_JIT_DUMP || own->image == rest->image)) {
        struct mapping gap = *rest;

        gap.end = own->start;
        if (gap.start < gap.end)
            address_space_add(space, gap);
        rest->start = own->end;
    }
    if (own->end < rest->end)
        fill_gaps(space, node->above, rest);
}

void address_space_add_around_jit_code(struct address_space **space, struct mapping added)
{
    struct address_space *old = address_space_hold(*space);

    fill_gaps(space, old, &added);
    if (added.start < added.end)
        address_space_add(space, added);
    address_space_release(old);
}
