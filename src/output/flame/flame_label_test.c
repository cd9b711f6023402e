#include "output/flame/flame_label.h"

#include "support/testing.h"

static struct label_case {
    const char *name, *frame;
    size_t columns;
    const char *want;
} label_cases[] = {
    { "a name that fits is whole", "db::Table<int>::find", 20, "db::Table&lt;int&gt;::find" },
    { "template arguments and outer parts go first", "db::Table<a::b>::find", 19, "Table::find" },
    { "then all but the last part", "db::Table::find", 10, "find" },
    { "then the end of that", "db::Table::find_all", 5, "find…" },
    { "an operator keeps its brackets", "std::ostream::operator<<", 12, "operator&lt;&lt;" },
    { "Java has dotted parts", "java.util.HashMap.get", 12, "HashMap.get" },
    { "a clone suffix is no part", "long_function.cold", 8, "long_fu…" },
    { "a JIT's location goes", "JS:*walk /srv/app/tree.js:3:14", 10, "JS:*walk" },
    { "a source line goes", "parse:parser.c:12", 10, "parse" },
    { "a wide character takes two columns", "日本語日本語", 6, "日本…" },
};

static void check_label(void **state)
{
    const struct label_case *row = *state;
    CLEANUP(flame_label_deinit) struct flame_label label = { 0 };
    CLEANUP(buffer_deinit) struct buffer got = { 0 };

    flame_label_set(&label, slice_from_string(row->frame));
    flame_label_append(&got, &label, row->columns);
    assert_string_equal(buffer_string(&got), row->want);
}

int main(void)
{
    return run_table(label_cases, check_label);
}
