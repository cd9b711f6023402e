#include "store/layout.h"

#include "support/testing.h"

static struct group_case {
    const char *name, *pattern, *group_by, *path;
    const char *want; /* NULL if the path lies outside the layout */
    bool has_no_base;
} group_cases[] = {
    { "no layout takes any path", NULL, NULL, "a/b", "" },
    { "keys come in the order of --group-by", "{day}/{host}/*", "host,day", "mon/web/x",
      "host=web/day=mon/" },
    { "a key takes as little as it can", "{a}-{b}", "a,b", "x-y-z", "a=x/b=y-z/" },
    { "a key grows until the rest matches", "{a}-end", "a", "x-y-end", "a=x-y/" },
    { "a key is never empty", "perf-{a}.txt", "a", "perf-.txt", NULL },
    { "a key stays within a name", "{a}", "a", "x/y", NULL },
    { "a star stays within a name", "{a}/*", "a", "x/y/z", NULL },
    { "a question mark is one byte", "{a}.?", "a", "x.y.z", "a=x.y/" },
    { "a question mark is no slash", "a?b", "", "a/b", NULL },
    { "two stars span folders", "**/{a}/x", "a", "p/q/r/x", "a=r/" },
    { "two stars may span none", "**/{a}/x", "a", "r/x", "a=r/" },
    { "the whole path must match", "{a}/x", "a", "p/r/x", NULL },
    { "with no base its end is enough", "{a}/x", "a", "/p/r/x", "a=r/", true },
    { "a value cannot leave the output folder", "{a}/x", "a", "../x", "a=%2E./" },
};

static void check_group(void **state)
{
    const struct group_case *row = *state;
    CLEANUP(buffer_deinit) struct buffer group = { 0 };
    struct layout layout = { row->pattern, row->group_by };

    assert_null(layout_check(&layout));
    assert_int_equal(layout_append_group(&layout, slice_from_string(row->path), row->has_no_base, &group),
                     row->want != NULL);
    assert_slice_equal(buffer_slice(&group), row->want ? row->want : "");
}

static struct refusal_case {
    const char *name;
    struct layout layout;
} refusal_cases[] = {
    { "an unclosed key", { "{host/*" } },
    { "an empty key", { "{}/*" } },
    { "a repeated key", { "{a}/{a}" } },
    { "a space in a key", { "{a b}" } },
    { "seventeen keys", { "{a}{b}{c}{d}{e}{f}{g}{h}{i}{j}{k}{l}{m}{n}{o}{p}{q}" } },
    { "a group that is no key", { "{a}/*", "a,b" } },
    { "a group with no layout", { NULL, "a" } },
};

static void check_refusal(void **state)
{
    const struct refusal_case *row = *state;
    struct error *error = layout_check(&row->layout);

    assert_true(error && error->kind == ERROR_USAGE);
    error_destroy(error);
}

int main(void)
{
    return run_table(group_cases, check_group) + run_table(refusal_cases, check_refusal);
}
