#include "store/condition.h"

#include "support/testing.h"

static struct condition_case {
    const char *name, *text, *value;
    bool holds;
} cases[] = {
    { "digits compare as numbers", "host<web10", "web2", true },
    { "leading zeros do not count", "host=web02", "web2", true },
    { "a number may pass 64 bits", "n>99999999999999999999", "100000000000000000000", true },
    { "a prefix comes first", "date<2026-12-01", "2026-12", true },
    { "a bound is included", "date>=2026-12-20", "2026-12-20", true },
    { "or is not", "date>2026-12-20", "2026-12-20", false },
    { "unequal", "host!=a", "a", false },
    { "a pattern matches anywhere", "host~eb", "web", true },
    { "a value may have signs", "tag=a<=b", "a<=b", true },
    { "spaces around the sign are layout", "host == a", "a", true },
    { "a space only after it is not", "host= a", "a", false },
};

static void check_condition(void **state)
{
    const struct condition_case *row = *state;
    CLEANUP(conditions_deinit) condition_vector conditions = { 0 };

    assert_null(conditions_parse(&conditions, row->text));
    assert_int_equal(condition_holds(conditions.items, slice_from_string(row->value)), row->holds);
}

int main(void)
{
    return run_table(cases, check_condition);
}
