#include "store/condition.h"

#define VALUES_AT_EACH_END 10

void conditions_deinit(condition_vector *conditions)
{
    vector_for_each (condition, conditions)
        regex_vector_deinit(&condition->pattern);
    vector_deinit(conditions);
}

static bool is_key_byte(char c)
{
    return !is_one_of(c, "=!<>~");
}

struct error *conditions_parse(void *conditions, const char *text)
{
    struct slice rest = slice_from_string(text);
    struct condition condition = { text, slice_trim(slice_take_while(&rest, is_key_byte)) };
    struct regex *regex = NULL;
    bool is_pattern = slice_cut_prefix(&rest, "~") || slice_cut_prefix(&rest, "=~");

    if (!is_pattern && slice_cut_prefix(&rest, "!=")) {
        condition.if_below = condition.if_above = true;
    } else if (!is_pattern) {
        condition.if_below = slice_cut_prefix(&rest, "<");
        condition.if_above = !condition.if_below && slice_cut_prefix(&rest, ">");
        condition.if_equal = slice_cut_prefix(&rest, "==") || slice_cut_prefix(&rest, "=");
    }
    if (!condition.key.len || !(is_pattern || condition.if_below || condition.if_equal || condition.if_above))
        return error_create(
            ERROR_USAGE,
            "give a key, one of = != < <= > >= ~ and a value, in quotes, as in 'date>=2026-12-20'");
    /* Spaces after the sign are taken for layout only if there are some before it too. */
    condition.value = is_blank(*slice_end(condition.key)) ? slice_trim(rest) : rest;

    struct error *error = is_pattern ? regex_create(condition.value, NULL, &regex) : NULL;
    if (regex)
        vector_push(&condition.pattern, regex);
    if (!error)
        vector_push((condition_vector *)conditions, condition);
    return error;
}

bool condition_holds(const struct condition *condition, struct slice value)
{
    if (condition->pattern.len)
        return regex_vector_matches(&condition->pattern, value);

    int order = values_compare(value, condition->value);
    return order < 0 ? condition->if_below : order > 0 ? condition->if_above : condition->if_equal;
}

struct error *conditions_check(const condition_vector *conditions)
{
    struct error *error = NULL;

    vector_for_each (condition, conditions)
        error_keep_first(&error, regex_vector_check(&condition->pattern));
    return error;
}

static struct slice take_number(struct slice *text)
{
    struct slice digits = slice_take_while(text, is_digit);

    while (slice_cut_prefix(&digits, "0"))
        continue;
    return digits;
}

int values_compare(struct slice a, struct slice b)
{
    while (a.len && b.len) {
        if (is_digit(a.data[0]) && is_digit(b.data[0])) {
            struct slice one = take_number(&a), other = take_number(&b);
            int order = one.len != other.len ? ORDER_OF(one.len, other.len) : slice_compare(one, other);

            if (order)
                return order;
        } else if (a.data[0] != b.data[0]) {
            return ORDER_OF((unsigned char)a.data[0], (unsigned char)b.data[0]);
        } else {
            a = slice_skip(a, 1);
            b = slice_skip(b, 1);
        }
    }
    return ORDER_OF(a.len, b.len);
}

static int compare_slices(const void *left, const void *right)
{
    const struct slice *a = left, *b = right;
    int order = values_compare(*a, *b);

    return order ? order : slice_compare(*a, *b);
}

void values_describe(struct buffer *out, struct slice *values, size_t count)
{
    size_t distinct = 0;

    if (count)
        qsort(values, count, sizeof(*values), compare_slices);
    for (size_t i = 0; i < count; i++) {
        if (!distinct || !slice_equal(values[i], values[distinct - 1]))
            values[distinct++] = values[i];
    }
    for (size_t i = 0; i < distinct; i++) {
        if (i == VALUES_AT_EACH_END && distinct > 4 * VALUES_AT_EACH_END) {
            i = distinct - VALUES_AT_EACH_END;
            buffer_printf(out, ", %zu more", i - VALUES_AT_EACH_END);
        }
        buffer_printf(out, "%s'%.*s'", i ? ", " : "", SLICE_ARGS(values[i]));
    }
}
