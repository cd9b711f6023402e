#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>

#include "base/regex.h"
#include "base/spelling.h"
#include "cli/released.h"

/* getopt_long() returns this plus an option's index. */
#define FIRST_LONG_CODE 256
#define HELP_COLUMN 30

struct bound_option {
    const struct cli_option *option;
    void *field;
    bool shapes_stacks;
};

/* A command's groups, as one list and as getopt_long() wants them. */
struct option_index {
    VECTOR(struct bound_option) bound;
    VECTOR(struct option) longs;
    string_vector names;
    struct buffer letters;
    VECTOR(char *) abbreviations; /* the names of further entries in `longs` */
};

static void option_index_init(struct option_index *index, const struct option_group *groups, char *settings)
{
    *index = (struct option_index){ 0 };
    /* Operands come back in order, whatever POSIXLY_CORRECT says, and a missing value is told apart. */
    buffer_append_string(&index->letters, "-:");
    for (const struct option_group *group = groups; group->options; group++) {
        for (const struct cli_option *option = group->options; option->name; option++) {
            int code = FIRST_LONG_CODE + (int)index->bound.len;

            vector_push(&index->bound, (struct bound_option){ option, settings + group->base + option->field,
                                                              group->shapes_stacks });
            vector_push(&index->longs,
                        (struct option){ option->name, option->value_name != NULL, NULL, code });
            vector_push(&index->names, option->name);
            if (option->letter)
                buffer_printf(&index->letters, "%c%s", option->letter, option->value_name ? ":" : "");
        }
    }
    vector_push(&index->longs, (struct option){ 0 });
    vector_push(&index->names, NULL);
}

static void option_index_deinit(struct option_index *index)
{
    vector_deinit(&index->bound);
    vector_deinit(&index->longs);
    vector_deinit(&index->names);
    buffer_deinit(&index->letters);
    vector_for_each (name, &index->abbreviations)
        free(*name);
    vector_deinit(&index->abbreviations);
}

/* If the release took the argument for an abbreviation, makes that an exact name of the same option.
 * getopt_long() then prefers it to any newer option that starts alike. */
static void keep_abbreviation(struct option_index *index, const char *released, const char *argument)
{
    struct slice rest = slice_from_string(argument);

    if (!slice_cut_prefix(&rest, "--") && !slice_cut_prefix(&rest, "-"))
        return;

    struct slice typed = slice_take_until(&rest, '='), meaning = released_meaning(released, typed);
    for (size_t i = 0; i < index->bound.len; i++) {
        const struct cli_option *option = index->bound.items[i].option;

        if (!slice_is(meaning, option->name) || slice_equal(meaning, typed))
            continue;
        vector_push(&index->abbreviations, memory_copy_string(typed));
        vector_push(&index->longs, (struct option){ 0 });
        memmove(index->longs.items + 1, index->longs.items, (index->longs.len - 1) * sizeof(struct option));
        index->longs.items[0] = (struct option){ *vector_last(&index->abbreviations),
                                                 option->value_name != NULL, NULL, FIRST_LONG_CODE + (int)i };
        return;
    }
}

static const struct bound_option *find_option(const struct option_index *index, int code)
{
    if (code >= FIRST_LONG_CODE)
        return &index->bound.items[code - FIRST_LONG_CODE];
    vector_for_each (bound, &index->bound) {
        if (code && bound->option->letter == code)
            return bound;
    }
    return NULL;
}

static struct error *parse_size(const char *value, uint64_t most, size_t *size)
{
    static const char units[] = "kmg";
    struct slice unit = slice_from_string(value);
    uint64_t number = 0;
    bool is_valid = slice_to_number(slice_take_while(&unit, is_digit), &number);
    const char *found = unit.len ? strchr(units, unit.data[0] | 0x20) : NULL;
    int shift = found ? 10 * (int)(found - units + 1) : 0;

    unit = slice_skip(unit, found != NULL);
    if (!is_valid || !number || number > most >> shift ||
        (unit.len && !slice_is(unit, "B") && !slice_is(unit, "iB")))
        return error_create(ERROR_USAGE, "give a size such as 4096, 512K or 2M, of at most %lluM",
                            (unsigned long long)(most / MIB));
    *size = number << shift;
    return NULL;
}

static struct error *add_regex(regex_vector *regexes, const char *value)
{
    struct regex *regex = NULL;
    struct error *error = regex_create(slice_from_string(value), NULL, &regex);

    if (!error)
        vector_push(regexes, regex);
    return error;
}

static struct error *set_field(const struct cli_option *option, void *field, const char *value)
{
    uint64_t number;

    switch (option->kind) {
    case OPTION_FLAG:
    case OPTION_UNFLAG:
        *(bool *)field = option->kind == OPTION_FLAG;
        return NULL;
    case OPTION_TEXTS:
        vector_push((string_vector *)field, value);
        return NULL;
    case OPTION_INPUTS:
        if (slice_starts_with(slice_from_string(value), "--"))
            return error_create(ERROR_USAGE, "name its files before the next option");
        vector_push((string_vector *)field, value);
        return NULL;
    case OPTION_REGEX:
        return add_regex(field, value);
    case OPTION_TEXT:
        *(const char **)field = value;
        return NULL;
    case OPTION_COUNT:
        if (!slice_to_number(slice_from_string(value), &number) || !number || number > option->most)
            return error_create(ERROR_USAGE, "give a number from 1 to %llu",
                                (unsigned long long)option->most);
        *(unsigned *)field = (unsigned)number;
        return NULL;
    case OPTION_SIZE:
        return parse_size(value, option->most, field);
    case OPTION_CHOICE:
        return option_parse_choice(option->choices, value, field);
    default:
        return option->parse(field, value);
    }
}

static struct error *apply(const struct bound_option *bound, const char *value, struct buffer *shaping)
{
    struct error *reason = set_field(bound->option, bound->field, value);

    if (bound->shapes_stacks)
        buffer_printf(shaping, "--%s%s%s\n", bound->option->name, value ? "=" : "", value ? value : "");
    if (!reason)
        return NULL;

    struct error *error = error_create(ERROR_USAGE, "invalid value '%s' for '--%s': %s", value,
                                       bound->option->name, reason->message);
    error_destroy(reason);
    return error;
}

static struct error *explain_mistake(const struct option_index *index, int code, const char *argument)
{
    const struct bound_option *known = find_option(index, optopt);
    struct slice rest = slice_from_string(argument);
    struct slice typed = slice_take_until(&rest, '='), name = typed;

    if (known)
        return error_create(ERROR_USAGE, "option '--%s' %s", known->option->name,
                            code == ':' ? "needs a value" : "takes no value");
    while (slice_cut_prefix(&name, "-"))
        continue;

    const char *nearest = name.len > 1 ? spelling_nearest(name, index->names.items) : NULL;
    if (nearest)
        return error_create(ERROR_USAGE, "unknown option '%.*s'; did you mean '--%s'?", SLICE_ARGS(typed),
                            nearest);
    return error_create(ERROR_USAGE, "unknown option '%.*s'; see --help", SLICE_ARGS(typed));
}

struct error *options_parse(const struct option_group *groups, const char *released, void *settings, int argc,
                            char **argv, bool is_perl_style, string_vector *operands, struct buffer *shaping)
{
    CLEANUP(option_index_deinit) struct option_index index;
    const struct bound_option *last = NULL;
    struct error *error = NULL;

    option_index_init(&index, groups, settings);
    for (int i = 1; i < argc; i++)
        keep_abbreviation(&index, released, argv[i]);
    optind = 0;
    while (!error) {
        const char *argument = argv[MAX_OF(optind, 1)];
        int code = (is_perl_style ? getopt_long_only : getopt_long)(argc, argv, buffer_string(&index.letters),
                                                                    index.longs.items, NULL);

        if (code == -1)
            break;
        if (code == '?' || code == ':') {
            error = explain_mistake(&index, code, argument);
            break;
        }
        last = code == 1 ? last : find_option(&index, code);

        bool lists_inputs = last && last->option->kind == OPTION_INPUTS;
        if (code == 1 || lists_inputs)
            vector_push(operands, optarg);
        if (last && (code != 1 || lists_inputs))
            error = apply(last, optarg, shaping);
    }
    while (!error && optind < argc)
        vector_push(operands, argv[optind++]);
    return error;
}

static void print_option(const struct cli_option *option)
{
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

    width += printf("--%s", option->name);
    if (option->value_name)
        width += printf(" %s", option->value_name);
    printf("%*s%s\n", MAX_OF(HELP_COLUMN - width, 2), "", option->help);
}

void options_print_help(const struct option_group *groups)
{
    for (const struct option_group *group = groups; group->options; group++) {
        if (group->title)
            printf("\n%s:\n", group->title);
        for (const struct cli_option *option = group->options; option->name; option++) {
            if (option->help)
                print_option(option);
        }
    }
}
