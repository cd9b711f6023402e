#include "profile/fingerprint_cache.h"

#include "support/testing.h"

/* All have the same home, and some differ only in their high half. */
static fingerprint colliding(uint32_t number)
{
    return (fingerprint)(number / 2) << 64 | number % 2;
}

static void add(struct fingerprint_cache *cache, fingerprint print, uint32_t number)
{
    struct cached_ids list = fingerprint_cache_add(cache, print, number % 4);

    for (uint32_t i = 0; i < list.len; i++)
        list.ids[i] = number + i;
}

static void assert_has(const struct fingerprint_cache *cache, fingerprint print, uint32_t number)
{
    struct cached_ids list = fingerprint_cache_find(cache, print);

    assert_non_null(list.ids);
    assert_int_equal(list.len, number % 4);
    for (uint32_t i = 0; i < list.len; i++)
        assert_int_equal(list.ids[i], number + i);
}

static void lists_of_any_length_survive_growth(void **state)
{
    struct fingerprint_cache cache;

    fingerprint_cache_init(&cache, MIB);
    for (uint32_t number = 0; number < 600; number++) {
        assert_null(fingerprint_cache_find(&cache, colliding(number)).ids);
        add(&cache, colliding(number), number);
    }
    for (uint32_t number = 0; number < 600; number++)
        assert_has(&cache, colliding(number), number);
    fingerprint_cache_deinit(&cache);
}

static void a_full_cache_starts_again(void **state)
{
    struct fingerprint_cache cache;

    fingerprint_cache_init(&cache, 64 * KIB);
    for (uint32_t number = 0; number < 20000; number++) {
        add(&cache, (fingerprint)number << 24, number);
        assert_has(&cache, (fingerprint)number << 24, number);
        assert_true((cache.mask + 1) * sizeof(*cache.slots) + cache.lists.len * sizeof(uint32_t) <= 64 * KIB);
    }
    assert_null(fingerprint_cache_find(&cache, 0).ids);
    fingerprint_cache_deinit(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_of_any_length_survive_growth),
        cmocka_unit_test(a_full_cache_starts_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
