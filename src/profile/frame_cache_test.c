#include "profile/frame_cache.h"

#include "support/testing.h"

static void equal_hashes_do_not_make_keys_equal(void **state)
{
    struct frame_cache cache;
    struct frame_key key = { SLICE("one"), 0, 7 };
    uint32_t id = 42;

    frame_cache_init(&cache, MIB);
    frame_cache_add(&cache, key, &id, 1);
    assert_int_equal(frame_cache_find(&cache, key)->ids[0], 42);
    assert_null(frame_cache_find(&cache, (struct frame_key){ SLICE("two"), 0, 7 }));
    assert_null(frame_cache_find(&cache, (struct frame_key){ SLICE("one"), 1, 7 }));
    frame_cache_deinit(&cache);
}

static void a_full_cache_forgets_and_stays_right(void **state)
{
    struct frame_cache cache;

    frame_cache_init(&cache, 64 * KIB);
    for (uint32_t id = 0; id < 100000; id++) {
        struct frame_key key = frame_key_make((struct slice){ (const char *)&id, sizeof(id) }, 0);

        assert_null(frame_cache_find(&cache, key));
        frame_cache_add(&cache, key, &id, 1);
        assert_int_equal(frame_cache_find(&cache, key)->ids[0], id);
        assert_true(cache.lists.len * sizeof(id) <= 64 * KIB);
    }
    frame_cache_deinit(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_hashes_do_not_make_keys_equal),
        cmocka_unit_test(a_full_cache_forgets_and_stays_right),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
