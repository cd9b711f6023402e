#include "analysis/site_namer.h"

#include <inttypes.h>

#include "formats/symbol_tidy.h"
#include "profile/detailed_name.h"
#include "symbols/demangle.h"

void site_namer_init(struct site_namer *namer, const struct read_options *options, struct name_table *names)
{
    *namer = (struct site_namer){ .names.collector = &namer->collector };
    collector_init(&namer->collector, options, names, MIB);
}

void site_namer_deinit(struct site_namer *namer)
{
    perf_namer_deinit(&namer->names);
    collector_deinit(&namer->collector);
    vector_deinit(&namer->ids);
    buffer_deinit(&namer->source);
    buffer_deinit(&namer->text);
    buffer_deinit(&namer->function);
}

/* FILE:LINE, or empty. Valid until the next call. */
static struct slice source_of(struct site_namer *namer, const struct source_place *place)
{
    struct buffer *text = &namer->source;

    text->len = 0;
    if (!place || !place->file || !place->line)
        return SLICE("");
    if (!namer->collector.options->shows_full_paths)
        buffer_append(text, slice_base_name(slice_from_string(place->file)));
    else if (place->file[0] != '/' && place->folder)
        buffer_printf(text, "%s/%s", place->folder, place->file);
    else
        buffer_append_string(text, place->file);
    buffer_printf(text, ":%" PRIu64, place->line);
    return slice_find_byte(buffer_slice(text), '\n') ? SLICE("") : buffer_slice(text);
}

/* One frame for a report, whose text is that of all that folding would make of it. */
static void add_detailed(struct site_namer *namer, const struct perf_frame *frame,
                         const struct printed_address *address)
{
    struct slice module = frame->module, source = frame->source;
    CLEANUP(buffer_deinit) struct buffer stand_in = { 0 };

    namer->text.len = 0;
    vector_for_each (id, &namer->names.ids)
        buffer_printf(&namer->text, "%s%s", namer->text.len ? "->" : "",
                      name_table_get(namer->collector.names, *id).data);
    slice_cut_suffix(&module, " (deleted)");
    if (!namer->collector.options->shows_full_paths)
        source = slice_base_name(source);

    struct function_details details = { symbol_without_offset(frame->symbol), slice_base_name(module), source,
                                        source };
    slice_take_last_while(&details.file, is_digit);
    slice_cut_suffix(&details.file, ":");
    if (!details.symbol.len)
        details.symbol = SLICE("[unknown]");
    if (!source.len && address->has_offset)
        buffer_printf(&stand_in, "%.*s+%" PRIu64, SLICE_ARGS(details.symbol), address->offset);
    else if (!source.len)
        buffer_printf(&stand_in, "%.*s[%" PRIx64 "]",
                      SLICE_ARGS(details.dso.len ? details.dso : details.symbol), address->address);
    if (!source.len)
        details.line = buffer_slice(&stand_in);
    if (!namer->text.len)
        buffer_append(&namer->text, details.symbol);
    detailed_name_append(&namer->text, &details);
    vector_push(&namer->ids, name_table_intern(namer->collector.names, buffer_slice(&namer->text)));
}

static void add_frame(struct site_namer *namer, struct perf_frame frame, const struct site *site,
                      const struct printed_address *address)
{
    const struct read_options *options = namer->collector.options;
    struct perf_frame shown = frame;

    if (!options->show_source_lines && !(frame.is_added && options->shows_context))
        shown.source = SLICE("");
    perf_name_frame(&namer->names, &shown, site->flags & SITE_IS_JAVA);
    if (options->is_report) {
        frame.module = site->module;
        add_detailed(namer, &frame, address);
        return;
    }
    vector_for_each (id, &namer->names.ids)
        vector_push(&namer->ids, *id);
}

static void add_inlined_call(struct site_namer *namer, const struct source_place *place,
                             const struct site *site, const struct printed_address *address)
{
    struct slice name = slice_from_string(place->function ? place->function : "[unknown]");

    namer->function.len = 0;
    demangle_append(&namer->function, slice_take_until(&name, '\n'), namer->collector.options->raw_names);
    add_frame(namer,
              (struct perf_frame){ SLICE(""), buffer_slice(&namer->function), SLICE(""),
                                   source_of(namer, place), true },
              site, address);
}

void site_namer_add(struct site_namer *namer, const struct site_list *list, size_t index,
                    const place_vector *places)
{
    const struct read_options *options = namer->collector.options;
    const struct site *site = &list->sites.items[index];
    const struct printed_address *address = &list->addresses.items[index];
    const struct perf_frame *innermost = &list->frames.items[site->first_frame];
    /* As perf report does, a report gives an inlined function's samples to the function that holds it. */
    size_t printed = options->is_report && !options->adds_inlined ? 1 : site->frame_count;
    bool adds_calls = options->adds_inlined && site->frame_count == 1 && places->len > 1;

    for (size_t depth = 0; depth < printed; depth++) {
        struct perf_frame frame = innermost[site->frame_count - 1 - depth];
        bool is_innermost = depth + 1 == printed && !adds_calls;

        if (site->has_source && is_innermost)
            frame.source = innermost->source;
        else if (places->len && is_innermost)
            frame.source = source_of(namer, vector_last(places));
        else if (adds_calls || (!site->has_source && places->len == printed))
            frame.source = source_of(namer, &places->items[depth]);
        add_frame(namer, frame, site, address);
    }
    for (size_t depth = 1; adds_calls && depth < places->len; depth++)
        add_inlined_call(namer, &places->items[depth], site, address);
}
