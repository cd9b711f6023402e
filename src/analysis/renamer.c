#include "analysis/renamer.h"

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

unsigned rewrite_options_frame_fields(const struct rewrite_options *options)
{
    return (rewrite_options_are_active(options) ? FRAME_FIELD_SHOWN_SOURCE : 0) |
           (options->strips_ids ? FRAME_FIELD_ROOT | FRAME_FIELD_POSSIBLE_ROOT : 0);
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
    regex_vector_deinit(&renamer->id_patterns);
    regex_vector_deinit(&renamer->root_patterns);
    buffer_deinit(&renamer->text);
    buffer_deinit(&renamer->scratch);
    buffer_deinit(&renamer->bare);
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

/* A rule that does not match the name with its source line is tried on the name without. */
static void apply_renames(struct renamer *renamer, struct slice source)
{
    struct buffer *text = &renamer->text;

    vector_for_each (rule, &renamer->options->renames) {
        bool is_bare =
            source.len && !regex_matches(*rule, buffer_slice(text)) && frame_name_remove_source(text, source);

        regex_replace(*rule, text, &renamer->scratch);
        if (is_bare && text->len)
            frame_name_add_source(text, source);
    }
}

/* Leaves the new name in `renamer->text`. */
static void rename_text(struct renamer *renamer, uint32_t name, bool is_root, struct slice source)
{
    struct buffer *text = &renamer->text;

    text->len = 0;
    if (renamer->options->demangles)
        set_demangled(renamer, name_table_get(renamer->names, name));
    else
        buffer_append(text, name_table_get(renamer->names, name));
    apply_all(renamer, &renamer->id_patterns);
    if (is_root)
        apply_all(renamer, &renamer->root_patterns);
    apply_renames(renamer, source);
}

static uint32_t new_name(struct renamer *renamer, uint32_t name, bool is_root, struct slice source)
{
    rename_text(renamer, name, is_root, source);
    frame_name_clean(&renamer->text);
    return name_table_intern(renamer->names, buffer_slice(&renamer->text));
}

/* A function is never part of folded text, so it keeps a `;`. */
static uint32_t new_function(struct renamer *renamer, uint32_t function)
{
    rename_text(renamer, function, false, SLICE(""));
    return name_table_intern(renamer->names, buffer_slice(&renamer->text));
}

/* A frame's name with its source line, and without. */
struct name_forms {
    struct slice whole, bare;
};

static bool matches(const regex_vector *patterns, struct name_forms name)
{
    return regex_vector_matches(patterns, name.whole) ||
           (name.bare.len < name.whole.len && regex_vector_matches(patterns, name.bare));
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

static struct renamed work_out(struct renamer *renamer, uint32_t id)
{
    const struct rewrite_options *options = renamer->options;
    struct name_table *names = renamer->names;
    struct frame frame = frame_get(names, id);
    bool had_name = frame.name != NAME_NONE;
    struct slice source = frame.flags & FRAME_SHOWS_SOURCE ? name_table_get(names, frame.source) : SLICE("");

    frame.name =
        new_name(renamer, frame.name, frame.kind == FRAME_ROOT || frame.kind == FRAME_POSSIBLE_ROOT, source);
    if (frame.function)
        frame.function = new_function(renamer, frame.function);

    struct name_forms name = { name_table_get(names, frame.name),
                               frame_name_without_source(names, &frame, &renamer->bare) };
    if (name.bare.len == name.whole.len)
        frame.flags &= ~(unsigned)FRAME_SHOWS_SOURCE;
    return (struct renamed){
        .frame = frame_intern(names, frame, options->kept_fields),
        .name = frame.name,
        .is_known = true,
        .is_hidden = (had_name && !name.whole.len) || matches(&options->hides, name),
        .is_included = matches(&options->includes, name),
        .is_excluded = matches(&options->excludes, name),
        .cuts_callers =
            is_listed(&options->skip_after, name.whole) || is_listed(&options->skip_after, name.bare),
    };
}

const struct renamed *renamer_get(struct renamer *renamer, uint32_t id)
{
    struct renamed *result = &renamer->frames[id];

    if (UNLIKELY(!result->is_known))
        *result = name_table_type(renamer->names, id) == ID_LABELS
                      ? (struct renamed){ id, id, .is_known = true, .is_labels = true }
                      : work_out(renamer, id);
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
