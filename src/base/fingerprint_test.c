#include "base/fingerprint.h"

#include "base/vector.h"
#include "support/testing.h"

static struct fingerprint_key key;

typedef VECTOR(fingerprint) print_vector;

static int compare_prints(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(fingerprint));
}

static void assert_all_differ(print_vector *prints)
{
    vector_sort(prints, compare_prints);
    for (size_t i = 1; i < prints->len; i++)
        assert_true(prints->items[i - 1] != prints->items[i]);
    vector_deinit(prints);
}

/* Zeros are what a short text is padded with. */
static void every_byte_and_the_length_and_the_variant_count(void **state)
{
    const size_t piece = sizeof(key.steps);
    const size_t lens[] = { 0, 1, 7, 8, 47, 48, 49, 95, 96, 97, piece - 1, piece, piece + 1, 2 * piece + 5 };
    print_vector prints = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(lens); i++) {
        char *bytes = memory_zeroed(lens[i], 1);
        struct slice text = { bytes, lens[i] };

        vector_push(&prints, fingerprint_of(&key, text, 0));
        vector_push(&prints, fingerprint_of(&key, text, 1));
        for (size_t at = 0; at < text.len; at += 1 + at / 200 % 2 * 6) {
            bytes[at] = at % 2 ? '\x80' : 1;
            vector_push(&prints, fingerprint_of(&key, text, 0));
            bytes[at] = 0;
        }
        free(bytes);
    }
    assert_all_differ(&prints);
}

/* A plain sum of words, steps or pieces would not tell these apart. */
static void the_place_of_a_byte_counts(void **state)
{
    static char bytes[4 * sizeof(key.steps)];
    print_vector prints = { 0 };

    for (size_t at = 0; at < sizeof(bytes); at += FINGERPRINT_STEP) {
        bytes[at] = 1;
        vector_push(&prints, fingerprint_of(&key, (struct slice){ bytes, sizeof(bytes) }, 0));
        bytes[at] = 0;
    }
    assert_all_differ(&prints);
}

static void what_follows_a_text_does_not_count(void **state)
{
    struct slice all =
        SLICE("v8::internal::Scavenger::IterateAndScavengePromotedObject+0x5d (/usr/bin/node)");

    for (size_t start = 0; start < all.len; start++) {
        for (size_t len = 0; start + len <= all.len; len++) {
            struct slice text = { all.data + start, len };

            assert_true(fingerprint_of_part(&key, text, 3, slice_end(all)) == fingerprint_of(&key, text, 3));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_and_the_length_and_the_variant_count),
        cmocka_unit_test(the_place_of_a_byte_counts),
        cmocka_unit_test(what_follows_a_text_does_not_count),
    };

    fingerprint_key_init(&key);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
