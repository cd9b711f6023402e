/* Shares one chance of a false alarm among many tests, by Bonferroni's method with weights. That holds
 * however the tests depend on one another, provided that no weight depends on its test's outcome. */
#pragma once

/* Add every test, then ask for each one's part. Zero has none. */
struct test_family {
    double weights;
};

/* `share` is the part of the profile that the test is about, from 0 to 1, over all that is compared. Heavy
 * functions get most of the chance, so that thousands of light ones do not blunt their tests. */
void test_family_add(struct test_family *family, double share);

/* The part of the family's chance, from 0 to 1, for a test with that share. There are few distinct values,
 * which suits a critical_cache. */
double test_family_part(const struct test_family *family, double share);
