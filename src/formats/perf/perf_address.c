#include "formats/perf/perf_address.h"

uint32_t perf_name_address(struct perf_namer *namer, struct image *image, uint64_t place,
                           bool is_return_address, bool is_java)
{
    struct collector *collector = namer->collector;
    struct perf_frame frame = { .address = place,
                                .module = slice_from_string(image ? image->path : "[unknown]") };

    namer->symbol.len = 0;

    enum image_answer answer =
        image ? image_append_symbol(image, place, &namer->symbol, &frame.offset) : IMAGE_NO_SYMBOL;
    if (image)
        image_note_faults(image, answer, collector->names, &collector->outcome);
    frame.has_offset = answer == IMAGE_SYMBOL;
    frame.symbol = frame.has_offset ? slice_trim_start(buffer_slice(&namer->symbol)) : SLICE("[unknown]");
    if (perf_needs_details(collector->options)) {
        struct frame details = perf_frame_details(namer, &frame, &frame, is_return_address);

        if (image && read_options_symbolise(collector->options))
            image_prepare_source(image, answer, collector->options->shows_full_paths, collector->names,
                                 &details);
        perf_name_frame(namer, &frame, &details, is_java);
    } else {
        perf_name_frame(namer, &frame, NULL, is_java);
    }
    return answer == IMAGE_MISSING ? name_table_intern(collector->names, frame.module) : NAME_NONE;
}

void perf_note_missing_file(struct collector *collector, uint32_t path)
{
    static const struct note_kind no_symbols = {
        "frames with no symbol, as their file is missing or of another build: ",
        "; bring it with perf archive, --symfs or --kallsyms", SEVERITY_WARNING
    };

    outcome_note(&collector->outcome, &no_symbols, name_table_get(collector->names, path).data, 1);
}
