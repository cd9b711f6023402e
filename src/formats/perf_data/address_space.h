/* What is mapped where. A space never changes while it has a second holder, so a sample can hold on to that
 * of its moment and workers read it without locks. Adding a mapping makes a new space, which shares nearly
 * all of the old one: a JIT may map a file for each function. NULL is the empty space. */
#pragma once

#include <stdatomic.h>

#include "symbols/image.h"

struct mapping {
    uint64_t start, end;
    uint64_t bias;   /* address less place in the image */
    uint32_t number; /* of the image, unique within the program */
    struct image *image;
};

/* A node of a treap. */
struct address_space {
    atomic_uint holders;
    uint32_t number;      /* unique within the program, and never 0 */
    uint64_t last_parcel; /* that has taken a hold on it; only the serial step uses this */
    struct mapping mapping;
    struct address_space *below, *above;
};

struct address_space *address_space_hold(struct address_space *space);
void address_space_release(struct address_space *space);

/* Replaces `*space`. There is no record of an unmapping, so `added` cuts its range out of older mappings. */
void address_space_add(struct address_space **space, struct mapping added);

/* The same for memory in which a JIT with a jitdump keeps its code. It leaves out what is mapped as a JIT's
 * already, as a JIT may change the protection of its pages after it has filled them. */
void address_space_add_around_jit_code(struct address_space **space, struct mapping added);

const struct mapping *address_space_find(const struct address_space *space, uint64_t address);
