#include "base/slice.h"

#include "support/random.h"
#include "support/testing.h"

static struct slice random_text(struct random *random, size_t len, size_t letters)
{
    char *text = malloc(len + !len); /* of the exact size, so that the sanitizer sees a read too far */

    for (size_t i = 0; i < len; i++)
        text[i] = "a\xe9\0b"[random_below(random, letters)];
    return (struct slice){ text, len };
}

static void a_search_finds_what_memmem_finds(void **state)
{
    struct random random = { 1 };
    size_t found = 0;

    for (int round = 0; round < 20000; round++) {
        size_t letters = 1 + random_below(&random, 4);
        struct slice text = random_text(&random, 1 + random_below(&random, 100), letters);
        struct slice needle = random_text(&random, random_below(&random, round % 8 ? 7 : 80), letters);
        const char *want = memmem(text.data, text.len, needle.data, needle.len);

        assert_ptr_equal(slice_find_text(text, needle), want);
        found += want != NULL;
        free((void *)text.data);
        free((void *)needle.data);
    }
    assert_in_range(found, 5000, 18000);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_search_finds_what_memmem_finds) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
