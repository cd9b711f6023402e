#include "symbols/symbolise.h"

#include <inttypes.h>

#include "profile/frame.h"
#include "symbols/demangle.h"
#include "symbols/module.h"
#include "symbols/shortage.h"
#include "symbols/symbol_tidy.h"

struct listed_frame {
    uint32_t id, module, binary;
};

struct symboliser {
    const struct symbolise_options *options;
    struct name_table *names;
    struct outcome *notes;
    struct frame_map map;
    VECTOR(struct listed_frame) listed;       /* all that have an address, sorted by module */
    VECTOR(struct printed_address) addresses; /* of those in the current module */
    place_vector places;                      /* of the current frame's address, outermost first */
    struct buffer text, tidied;
};

static int compare_modules(const void *left, const void *right)
{
    const struct listed_frame *a = left, *b = right;

    return a->module != b->module ? ORDER_OF(a->module, b->module) : ORDER_OF(a->binary, b->binary);
}

static void list_frames(struct symboliser *self, const struct profile *profile)
{
    CLEANUP(memory_release) bool *is_listed = memory_zeroed(name_table_count(self->names), sizeof(bool));
    CLEANUP(memory_release) bool *is_chosen = memory_zeroed(profile->tree.nodes.len, sizeof(bool));

    for (uint32_t i = 1; i < profile->tree.nodes.len; i++) {
        struct stack_node node = profile->tree.nodes.items[i];

        is_chosen[i] =
            node.parent == STACK_ROOT ? profile_has_chosen(profile, node.frame) : is_chosen[node.parent];
        if (!is_chosen[i] || is_listed[node.frame])
            continue;
        is_listed[node.frame] = true;

        struct frame frame = frame_get(self->names, node.frame);
        if (frame.code.frame_count)
            vector_push(&self->listed, (struct listed_frame){ node.frame, frame.module, frame.binary });
    }
    vector_sort(&self->listed, compare_modules);
}

static bool may_add_calls(const struct symboliser *self, const struct frame *frame)
{
    return self->options->adds_inlined && frame->code.frame_count == 1;
}

static bool needs_look_up(const struct symboliser *self, const struct frame *frame)
{
    bool needs_source = self->options->shows_source || self->options->frame_fields & FRAME_FIELD_SOURCE;

    return !(frame->flags & FRAME_HAS_NO_BINARY) &&
           (may_add_calls(self, frame) || (needs_source && !(frame->flags & FRAME_HAS_FINAL_SOURCE)));
}

/* Whether the user could supply debug information for it. */
static bool is_binary(struct slice module)
{
    return slice_starts_with(module, "[kernel.") ||
           (slice_first(module) != '[' && !slice_starts_with(module, "//") &&
            !slice_ends_with(module, ".map") && !slice_find(module, ".ko") && slice_find_byte(module, '/'));
}

/* A binary that is not to be had is a warning. Most system libraries are stripped, so that is only a caveat.
 */
static void note_missing_lines(struct symboliser *self, struct slice path, enum module_state state)
{
#define NO_LINES(reason, severity) \
    { \
        "no source lines for '", "': " reason, severity, true \
    }
    static const struct note_kind reasons[] = {
        [MODULE_MISSING] =
            NO_LINES("it is missing or no ELF file; bring it with --symfs or --debug-dir", SEVERITY_WARNING),
        [MODULE_REBUILT] =
            NO_LINES("it is not the build that was recorded; bring that with --symfs or --debug-dir",
                     SEVERITY_WARNING),
        [MODULE_AMBIGUOUS] = NO_LINES("several builds of it fit the capture; name the right one with --symfs",
                                      SEVERITY_WARNING),
        [MODULE_STRIPPED] = NO_LINES(
            "it has no debug information; build with -g, install its debug package, or give --debug-dir",
            SEVERITY_CAVEAT),
    };
    static const struct note_kind no_modules = { "no source lines, as the text names no modules",
                                                 "; print them with perf script -F +dso,+symoff",
                                                 SEVERITY_CAVEAT, true };
    static const struct note_kind no_kernel = { "no source lines for the kernel", "; give --vmlinux",
                                                SEVERITY_CAVEAT, true };
    const char *vmlinux = self->options->paths->vmlinux;

    if (!path.len)
        outcome_note(self->notes, &no_modules, "", 1);
    else if (slice_first(path) == '[')
        outcome_note(self->notes, vmlinux ? &reasons[state] : &no_kernel, vmlinux ? vmlinux : "", 1);
    else
        outcome_note(self->notes, &reasons[state], path.data, 1);
}

static void set_source(struct symboliser *self, struct frame *frame, const struct source_place *place)
{
    struct buffer *text = &self->text;

    text->len = 0;
    if (place->file && place->line) {
        if (!self->options->shows_full_paths)
            buffer_append(text, slice_base_name(slice_from_string(place->file)));
        else if (place->file[0] != '/' && place->folder)
            buffer_printf(text, "%s/%s", place->folder, place->file);
        else
            buffer_append_string(text, place->file);
        buffer_printf(text, ":%" PRIu64, place->line);
    }
    frame_set_source(self->names, frame, buffer_slice(text));
}

static void emit(struct symboliser *self, uint32_t old, struct frame frame, bool shows_source)
{
    unsigned fields = self->options->frame_fields;

    frame.binary = NAME_NONE;
    if (shows_source)
        frame_show_source(self->names, &frame);
    /* An address only stands in for a line that is not known. */
    if (frame.source)
        fields &= ~(unsigned)FRAME_FIELD_ADDRESS;
    frame_map_add(&self->map, old, frame_intern(self->names, frame, fields));
}

static void emit_inlined_call(struct symboliser *self, uint32_t old, struct frame frame,
                              const struct source_place *place)
{
    const struct symbolise_options *options = self->options;

    self->text.len = self->tidied.len = 0;
    demangle_append(&self->text, slice_from_string(place->function ? place->function : "[unknown]"),
                    options->keeps_raw_names);
    (options->keeps_raw_names ? buffer_append : symbol_append_tidied)(&self->tidied,
                                                                      buffer_slice(&self->text));
    buffer_append_string(&self->tidied, "_[i]");
    frame_name_clean(&self->tidied);
    frame.function = name_table_intern(self->names, buffer_slice(&self->text));
    frame.name = name_table_intern(self->names, buffer_slice(&self->tidied));
    frame.kind = FRAME_PLAIN;
    frame.flags &= ~(unsigned)FRAME_CONTINUES_FUNCTION;
    set_source(self, &frame, place);
    emit(self, old, frame, options->shows_source || options->shows_inlined_source);
}

static void replace_frame(struct symboliser *self, uint32_t id, struct frame frame)
{
    const place_vector *places = &self->places;
    bool adds_calls = may_add_calls(self, &frame) && places->len > 1;

    if (adds_calls) {
        set_source(self, &frame, &places->items[0]);
    } else if (places->len && !(frame.flags & FRAME_HAS_FINAL_SOURCE)) {
        /* Where the input lists other inlined calls than the debug information, only the innermost is
         * certain. */
        if (frame.code.depth + 1 == frame.code.frame_count)
            set_source(self, &frame, vector_last(places));
        else if (places->len == frame.code.frame_count)
            set_source(self, &frame, &places->items[frame.code.depth]);
    }
    emit(self, id, frame, self->options->shows_source);
    for (size_t depth = 1; adds_calls && depth < places->len; depth++)
        emit_inlined_call(self, id, frame, &places->items[depth]);
}

static void open_module(struct symboliser *self, struct module *module, const struct listed_frame *listed,
                        size_t count)
{
    struct slice path = name_table_get(self->names, listed->module);
    bool is_needed = false;

    self->addresses.len = 0;
    for (size_t i = 0; i < count; i++) {
        struct frame frame = frame_get(self->names, listed[i].id);

        is_needed |= needs_look_up(self, &frame);
        vector_push(&self->addresses, (struct printed_address){
                                          frame.code.address, name_table_get(self->names, frame.code.symbol),
                                          frame.flags & FRAME_HAS_OFFSET, frame.code.offset });
    }
    if (!is_needed)
        return;
    if (is_binary(path))
        module_init(module, self->options->paths, path.data,
                    listed->binary ? name_table_get(self->names, listed->binary).data : NULL,
                    self->addresses.items, count);
    if (module->state != MODULE_READY && !module->fault.kind &&
        (is_binary(path) || (!path.len && count == self->listed.len)))
        note_missing_lines(self, path, module->state);
}

static void symbolise_module(struct symboliser *self, const struct listed_frame *listed, size_t count)
{
    CLEANUP(module_deinit) struct module module = { 0 };

    open_module(self, &module, listed, count);
    for (size_t i = 0; i < count; i++) {
        struct frame frame = frame_get(self->names, listed[i].id);
        uint64_t address = 0;

        self->places.len = 0;
        /* A return address belongs to whatever follows the call. */
        if (needs_look_up(self, &frame) && module_locate(&module, &self->addresses.items[i], &address))
            line_index_find(module.lines, address - ((frame.flags & FRAME_IS_RETURN_ADDRESS) != 0),
                            self->options->adds_inlined || frame.code.frame_count > 1, &self->places,
                            &module.fault);
        memory_check_errno();
        replace_frame(self, listed[i].id, frame);
    }
    file_fault_note(&module.fault, self->names, self->notes);
}

struct error *symbolise(struct profile *profile, const struct symbolise_options *options,
                        struct outcome *notes)
{
    struct symboliser self = { options, profile->names, notes };

    frame_map_init(&self.map, profile->names);
    list_frames(&self, profile);
    for (size_t first = 0, end = 0; first < self.listed.len; first = end) {
        while (end < self.listed.len && !compare_modules(&self.listed.items[end], &self.listed.items[first]))
            end++;
        symbolise_module(&self, &self.listed.items[first], end - first);
    }
    if (self.listed.len)
        profile_map_frames(profile, &self.map);
    frame_map_deinit(&self.map);
    vector_deinit(&self.listed);
    vector_deinit(&self.addresses);
    vector_deinit(&self.places);
    buffer_deinit(&self.text);
    buffer_deinit(&self.tidied);
    return shortage_take();
}
