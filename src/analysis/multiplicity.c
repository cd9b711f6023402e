#include "analysis/multiplicity.h"

#include <math.h>

/* Functions from this share up are those that people act on. */
#define NOTABLE_SHARE 0.01
#define LEAST_WEIGHT 0x1p-14

static double weight_of(double share)
{
    double size = share / NOTABLE_SHARE;

    return exp2(round(log2(fmax(size >= 1 ? size : size * size, LEAST_WEIGHT))));
}

void test_family_add(struct test_family *family, double share)
{
    family->weights += weight_of(share);
}

double test_family_part(const struct test_family *family, double share)
{
    return fmin(weight_of(share) / family->weights, 1);
}
