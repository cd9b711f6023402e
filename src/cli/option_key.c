#include "cli/option_key.h"

/* What it means to give an option twice. */
enum repetition {
    LAST_COUNTS,
    ALL_COUNT,
    ALL_COUNT_IN_ORDER,
};

struct given_option {
    struct slice name, value;        /* the value starts with its `=` */
    const struct cli_option *option; /* NULL if it is not in the tables */
    size_t field, position;
};

static enum repetition repetition_of(const struct cli_option *option)
{
    static const char *const sets[] = { "all", "only-cpu", "only-pid", "only-tid", "skip-after", "states" };

    if (!option)
        return ALL_COUNT_IN_ORDER;
    for (size_t i = 0; i < ARRAY_LEN(sets); i++) {
        if (!strcmp(option->name, sets[i]))
            return ALL_COUNT;
    }
    if (option->kind == OPTION_REGEX)
        return ALL_COUNT;
    return option->kind == OPTION_TEXTS || option->kind == OPTION_CUSTOM ? ALL_COUNT_IN_ORDER : LAST_COUNTS;
}

/* A value may hold a line end. */
static struct given_option take_option(struct slice *text, const struct option_group *groups)
{
    const char *next = slice_find(*text, "\n--");
    struct slice line = next ? slice_between(text->data, next + 1) : *text;

    *text = slice_skip(*text, line.len);
    slice_cut_prefix(&line, "--");
    slice_cut_suffix(&line, "\n");

    struct slice rest = line;
    struct given_option given = { slice_take_until(&rest, '=') };
    given.value = slice_skip(line, given.name.len);
    for (const struct option_group *group = groups; group->options; group++) {
        for (const struct cli_option *option = group->options; option->name; option++) {
            if (slice_is(given.name, option->name)) {
                given.option = option;
                given.field = group->base + option->field;
            }
        }
    }
    return given;
}

static bool makes_needless(const struct given_option *later, const struct given_option *earlier)
{
    enum repetition repetition = repetition_of(earlier->option);

    /* --include-tid and --no-include-tid set the same field. */
    if (repetition == LAST_COUNTS)
        return repetition_of(later->option) == LAST_COUNTS && later->field == earlier->field;
    return repetition == ALL_COUNT && later->option == earlier->option &&
           slice_equal(later->value, earlier->value);
}

static int compare_options(const void *left, const void *right)
{
    const struct given_option *a = left, *b = right;
    int order = slice_compare(a->name, b->name);

    if (!order && repetition_of(a->option) == ALL_COUNT)
        order = slice_compare(a->value, b->value);
    return order ? order : ORDER_OF(a->position, b->position);
}

static void append_path(struct buffer *out, struct slice path)
{
    size_t start = out->len;

    if (slice_first(path) == '/')
        buffer_append_byte(out, '/');
    for (size_t first_name = out->len; path.len;) {
        struct slice name = slice_take_until(&path, '/');

        if (name.len && !slice_is(name, "."))
            buffer_printf(out, "%s%.*s", out->len > first_name ? "/" : "", SLICE_ARGS(name));
    }
    if (out->len == start)
        buffer_append_byte(out, '.');
}

static void append_option(struct buffer *out, const struct given_option *given)
{
    const char *value_name = given->option && given->option->value_name ? given->option->value_name : "";

    buffer_printf(out, "--%.*s", SLICE_ARGS(given->name));
    if (given->value.len > 1 && (!strcmp(value_name, "DIR") || !strcmp(value_name, "FILE"))) {
        buffer_append_byte(out, '=');
        append_path(out, slice_skip(given->value, 1));
    } else {
        buffer_append(out, given->value);
    }
    buffer_append_byte(out, '\n');
}

void option_key_append(struct buffer *out, const struct option_group *groups, const char *options)
{
    VECTOR(struct given_option) all = { 0 };
    size_t position = 0;

    for (struct slice text = slice_from_string(options); text.len;) {
        struct given_option given = take_option(&text, groups);
        size_t kept = 0;

        vector_for_each (earlier, &all) {
            if (!makes_needless(&given, earlier))
                all.items[kept++] = *earlier;
        }
        all.len = kept;
        given.position = position++;
        /* What clears a flag restores the default. */
        if (!given.option || given.option->kind != OPTION_UNFLAG)
            vector_push(&all, given);
    }
    vector_sort(&all, compare_options);
    vector_for_each (given, &all)
        append_option(out, given);
    vector_deinit(&all);
}
