#include "profile/frame.h"

#include "support/small_profile.h"

static void only_the_fields_asked_for_are_kept(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();
    struct frame frame = { .name = name_table_intern(profile.names, SLICE("f")),
                           .module = name_table_intern(profile.names, SLICE("libc")) };

    frame_set_source(profile.names, &frame, SLICE("a.c:7 (discriminator 2)"));
    assert_int_equal(frame_intern(profile.names, frame, 0), frame.name);
    frame = frame_get(profile.names, frame_intern(profile.names, frame, FRAME_FIELD_SOURCE));
    assert_slice_equal(name_table_get(profile.names, frame.file), "a.c");
    assert_int_equal(frame.line, 7);
    assert_int_equal(frame.module, NAME_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(only_the_fields_asked_for_are_kept) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
