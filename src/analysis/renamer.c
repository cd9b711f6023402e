#include "analysis/renamer.h"

#include "profile/detailed_name.h"
#include "profile/frame_mark.h"
#include "symbols/demangle.h"

/* A name ends before a mark, a source line or nothing. */
#define NAME_END "(?=$|_\\[[ijk]\\]$|:(?!:))"

static const struct {
    const char *pattern, *replacement;
} id_rules[] = {
    { "(?<=.)(?:\\.(?:(?:constprop|isra|part|cold|llvm|lto_priv|__uniq)\\.\\d+|cold)| \\[clone "
      "[^]]*\\])+" NAME_END,
      "" },
    { "(?<=.)::h[0-9a-f]{16}" NAME_END, "" },
    { "\\$\\$Lambda(?:\\$\\d+)?(?:[/+.](?:0x[0-9a-f]+|\\d+))*", "$$$$Lambda" },
    { "^(?:JS|LazyCompile|InterpretedFunction|Function|Script|Eval):(?!:)[~*^+]?+(?=.)", "" },
    { "(?<![0-9A-Za-z])0x[0-9a-fA-F]+", "0x..." },
};

void rewrite_options_deinit(struct rewrite_options *options)
{
    regex_vector_deinit(&options->renames);
    regex_vector_deinit(&options->hides);
    regex_vector_deinit(&options->includes);
    regex_vector_deinit(&options->excludes);
    vector_deinit(&options->skip_after);
}

bool rewrite_options_are_active(const struct rewrite_options *options)
{
    return options->demangles || options->strips_ids || options->folds_recursion || options->renames.len ||
           options->hides.len || options->includes.len || options->excludes.len || options->skip_after.len;
}

static void add_rule(regex_vector *rules, const char *pattern, const char *replacement)
{
    struct regex *regex = NULL;

    if (regex_create(slice_from_string(pattern), replacement, &regex))
        abort();
    vector_push(rules, regex);
}

void renamer_init(struct renamer *renamer, const struct rewrite_options *options, struct name_table *names)
{
    *renamer = (struct renamer){
        .options = options,
        .names = names,
        .frames = memory_zeroed(name_table_count(names), sizeof(struct renamed)),
        .roots = memory_zeroed(name_table_count(names), sizeof(struct renamed)),
    };
    if (!options->strips_ids)
        return;
    for (size_t i = 0; i < ARRAY_LEN(id_rules); i++)
        add_rule(&renamer->id_patterns, id_rules[i].pattern, id_rules[i].replacement);
    add_rule(&renamer->root_patterns, "(?<=.)(?:-\\d+$|/\\d(?!x)[^/]*$)", "");
}

void renamer_deinit(struct renamer *renamer)
{
    free(renamer->frames);
    free(renamer->roots);
    regex_vector_deinit(&renamer->id_patterns);
    regex_vector_deinit(&renamer->root_patterns);
    buffer_deinit(&renamer->text);
    buffer_deinit(&renamer->scratch);
}

static void set_demangled(struct renamer *renamer, struct slice name)
{
    const char *mark = frame_take_mark(&name);

    renamer->scratch.len = 0;
    demangle_append(&renamer->scratch, name, renamer->options->keeps_arguments);
    demangle_append_repaired(&renamer->text, buffer_slice(&renamer->scratch));
    buffer_append_string(&renamer->text, mark);
}

static void apply_all(struct renamer *renamer, const regex_vector *rules)
{
    vector_for_each (rule, rules)
        regex_replace(*rule, &renamer->text, &renamer->scratch);
}

static struct slice new_name(struct renamer *renamer, struct slice name, bool is_root)
{
    struct buffer *text = &renamer->text;

    text->len = 0;
    if (renamer->options->demangles)
        set_demangled(renamer, name);
    else
        buffer_append(text, name);
    apply_all(renamer, &renamer->id_patterns);
    if (is_root && !renamer->options->has_no_roots)
        apply_all(renamer, &renamer->root_patterns);
    apply_all(renamer, &renamer->options->renames);
    for (size_t i = 0; i < text->len; i++) {
        if (text->data[i] == ';' || text->data[i] == '\n')
            text->data[i] = text->data[i] == ';' ? ':' : ' ';
    }
    return buffer_slice(text);
}

static bool is_listed(const string_vector *list, struct slice name)
{
    struct slice unmarked = name;

    frame_take_mark(&unmarked);
    vector_for_each (entry, list) {
        if (slice_is(name, *entry) || slice_is(unmarked, *entry))
            return true;
    }
    return false;
}

/* Renames the symbol among a report's details too. `details` start at their first line end. */
static uint32_t join_with_details(struct renamer *renamer, struct slice text, struct slice details)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };

    buffer_append(&name, text);
    buffer_append_byte(&name, '\n');
    details = slice_skip(details, 1);
    if (details.len) {
        buffer_append(&name, new_name(renamer, slice_take_until(&details, '\n'), false));
        buffer_append_byte(&name, '\n');
        buffer_append(&name, details);
    }
    return name_table_intern(renamer->names, buffer_slice(&name));
}

const struct renamed *renamer_get(struct renamer *renamer, uint32_t name, bool is_root)
{
    const struct rewrite_options *options = renamer->options;
    struct renamed *result = is_root ? &renamer->roots[name] : &renamer->frames[name];

    if (result->is_known)
        return result;

    struct slice whole = name_table_get(renamer->names, name), rest = whole;
    if (slice_starts_with(whole, "\n")) {
        *result = (struct renamed){ .name = name, .is_known = true };
        return result;
    }

    struct slice own = slice_take_until(&rest, '\n'), text = new_name(renamer, own, is_root);
    *result = (struct renamed){
        .name = name_table_intern(renamer->names, text),
        .is_known = true,
        .is_hidden = (name != NAME_NONE && !text.len) || regex_vector_matches(&options->hides, text),
        .is_included = regex_vector_matches(&options->includes, text),
        .is_excluded = regex_vector_matches(&options->excludes, text),
        .cuts_callers = is_listed(&options->skip_after, text),
    };
    if (own.len < whole.len)
        result->name = join_with_details(renamer, text, slice_skip(whole, own.len));
    return result;
}

struct error *renamer_check(const struct renamer *renamer)
{
    const struct rewrite_options *options = renamer->options;
    const regex_vector *lists[] = { &renamer->id_patterns, &renamer->root_patterns, &options->renames,
                                    &options->hides,       &options->includes,      &options->excludes };
    struct error *error = NULL;

    for (size_t i = 0; i < ARRAY_LEN(lists) && !error; i++)
        error = regex_vector_check(lists[i]);
    return error;
}
