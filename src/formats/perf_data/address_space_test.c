#include "formats/perf_data/address_space.h"

#include "support/random.h"
#include "support/testing.h"

#define ADDRESSES 200
#define VERSIONS 300

static void every_version_equals_a_flat_array(void **state)
{
    static uint32_t owners[VERSIONS][ADDRESSES];
    struct address_space *spaces[VERSIONS] = { NULL };
    struct random random = { 1 };

    for (uint32_t version = 1; version < VERSIONS; version++) {
        uint64_t start = random_below(&random, ADDRESSES);
        uint64_t end = start + 1 + random_below(&random, version % 20 ? 6 : ADDRESSES);

        spaces[version] = address_space_hold(spaces[version - 1]);
        address_space_add(&spaces[version], (struct mapping){ start, end, .number = version });
        for (uint64_t at = 0; at < ADDRESSES; at++)
            owners[version][at] = at >= start && at < end ? version : owners[version - 1][at];
        assert_true(version == 1 || spaces[version]->number > spaces[version - 1]->number);
    }
    for (size_t version = 0; version < VERSIONS; version++) {
        for (uint64_t at = 0; at < ADDRESSES; at++) {
            const struct mapping *found = address_space_find(spaces[version], at);

            assert_int_equal(found ? found->number : 0, owners[version][at]);
        }
        address_space_release(spaces[version]);
    }
}

static size_t depth_of(const struct address_space *space)
{
    size_t below = space ? depth_of(space->below) : 0, above = space ? depth_of(space->above) : 0;

    return MAX_OF(below, above) + (space != NULL);
}

static void pieces_cut_out_in_order_leave_it_shallow(void **state)
{
    struct address_space *space = NULL;

    address_space_add(&space, (struct mapping){ 0, UINT64_MAX });
    for (uint64_t i = 0; i < 10000; i++)
        address_space_add(&space, (struct mapping){ i * 64, i * 64 + 48 });
    assert_in_range(depth_of(space), 15, 60);
    address_space_release(space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_equals_a_flat_array),
        cmocka_unit_test(pieces_cut_out_in_order_leave_it_shallow),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
