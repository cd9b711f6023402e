/* A whole weight, with its number of samples. */
#pragma once

#include <stdint.h>

struct amount {
    uint64_t weight, samples;
};

static inline void amount_add(struct amount *sum, struct amount more)
{
    sum->weight += more.weight;
    sum->samples += more.samples;
}
