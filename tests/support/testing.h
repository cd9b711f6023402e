/* CMocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"

static inline void assert_slice_equal(struct slice got, const char *want)
{
    CLEANUP(buffer_deinit) struct buffer copy = { 0 };

    buffer_append(&copy, got);
    assert_string_equal(buffer_string(&copy), want);
}

/* Runs `check` on each row of a table whose rows have a `name`. */
#define run_table(rows, check) \
    __extension__({ \
        struct CMUnitTest tests[ARRAY_LEN(rows)]; \
        for (size_t i = 0; i < ARRAY_LEN(rows); i++) \
            tests[i] = (struct CMUnitTest){ (rows)[i].name, (check), .initial_state = &(rows)[i] }; \
        cmocka_run_group_tests_name(#rows, tests, NULL, NULL); \
    })
