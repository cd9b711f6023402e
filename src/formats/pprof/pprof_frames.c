#include "formats/pprof/pprof_frames.h"

#include "base/protobuf.h"
#include "formats/pprof/pprof_fields.h"
#include "symbols/symbol_tidy.h"

void pprof_frames_deinit(struct pprof_frames *self)
{
    perf_namer_deinit(&self->namer);
    free(self->only_frames);
    free(self->locations);
    vector_deinit(&self->frames);
    id_map_deinit(&self->dropped);
    buffer_deinit(&self->text);
}

void pprof_frames_start(struct pprof_frames *self, struct collector *collector, const struct pprof_file *file)
{
    pprof_frames_deinit(self);
    *self = (struct pprof_frames){
        .namer = { collector },
        .file = file,
        .only_frames = memory_zeroed(file->locations.messages.len, sizeof(*self->only_frames)),
        .locations = memory_zeroed(file->locations.messages.len, sizeof(*self->locations)),
    };
}

static void add_frame(struct pprof_frames *self, uint32_t frame, struct slice function)
{
    const struct pprof_file *file = self->file;

    vector_push(&self->frames, frame);
    if (!file->dropped)
        return;

    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    symbol_append_without_arguments(&name, function);
    if (regex_matches(file->dropped, buffer_slice(&name)) &&
        !(file->kept && regex_matches(file->kept, buffer_slice(&name))))
        id_map_intern(&self->dropped, frame, 1);
}

/* Adds the frame of a Line message, unless its function has no name and the address can give one. Returns the
 * problem with it, or NULL. */
static const char *add_line(struct pprof_frames *self, struct slice message, struct slice module,
                            bool has_address)
{
    const struct pprof_file *file = self->file;
    struct collector *collector = self->namer.collector;
    uint64_t line[LINE_END] = { 0 }, function[FUNCTION_END] = { 0 };
    struct frame_text text = { .module = module, .kind = perf_module_kind(collector->options, module) };
    struct slice path;

    if (!protobuf_read_numbers(message, line, LINE_END))
        return PPROF_MALFORMED;
    if (!line[LINE_FUNCTION])
        return NULL;

    size_t index = pprof_table_find(&file->functions, line[LINE_FUNCTION]);
    if (index == PPROF_NOT_FOUND)
        return "it refers to a function that the file lacks";
    protobuf_read_numbers(file->functions.messages.items[index], function, FUNCTION_END);
    if (!pprof_file_string(file, function[FUNCTION_NAME], &text.name) ||
        (!text.name.len && !pprof_file_string(file, function[FUNCTION_SYSTEM_NAME], &text.name)) ||
        !pprof_file_string(file, function[FUNCTION_FILE], &path))
        return PPROF_NO_STRING;
    if (!text.name.len && has_address)
        return NULL;
    self->text.len = 0;
    if (path.len && (int64_t)line[LINE_NUMBER] > 0) {
        buffer_append(&self->text, path);
        buffer_append_byte(&self->text, ':');
        buffer_append_number(&self->text, line[LINE_NUMBER]);
    }
    text.source = buffer_slice(&self->text);
    add_frame(self, collector_frame(collector, &text), text.name);
    return NULL;
}

/* Returns the path of the binary if that is missing. */
static uint32_t add_address(struct pprof_frames *self, struct pprof_mapping *mapping, uint64_t address)
{
    struct perf_namer *namer = &self->namer;
    bool has_binary = mapping && *mapping->image.path;
    size_t first = self->frames.len;

    namer->ids.len = 0;
    /* Writers have already moved a return address back into its call. */
    uint32_t missing = perf_name_address(namer, has_binary ? &mapping->image : NULL,
                                         address - (has_binary ? mapping->bias : 0), false, false);
    for (size_t i = namer->ids.len; i-- > 0;)
        add_frame(self, namer->ids.items[i], name_table_get(namer->collector->names, namer->ids.items[i]));
    if (self->frames.len == first)
        add_frame(self, collector_name(namer->collector, SLICE("[unknown]")), SLICE(""));
    return missing;
}

static const char *name_location(struct pprof_frames *self, size_t index)
{
    const struct pprof_file *file = self->file;
    struct slice rest = file->locations.messages.items[index];
    struct pprof_location location = { (uint32_t)self->frames.len };
    uint64_t numbers[LOCATION_LINE] = { 0 };
    struct pprof_mapping *mapping = NULL;
    struct protobuf_field field;
    const char *problem = NULL;

    protobuf_read_numbers(rest, numbers, LOCATION_LINE);
    /* As in pprof, a location whose mapping is missing has none. */
    if (pprof_table_find(&file->mappings, numbers[LOCATION_MAPPING]) != PPROF_NOT_FOUND)
        mapping = &file->mapped[pprof_table_find(&file->mappings, numbers[LOCATION_MAPPING])];
    while (!problem && protobuf_take_field(&rest, &field)) {
        if (field.number == LOCATION_LINE)
            problem = field.type != WIRE_BYTES
                          ? PPROF_MALFORMED
                          : add_line(self, field.bytes, slice_from_string(mapping ? mapping->image.path : ""),
                                     numbers[LOCATION_ADDRESS]);
    }
    if (problem)
        return problem;
    if (self->frames.len == location.first)
        location.missing_file = add_address(self, mapping, numbers[LOCATION_ADDRESS]);
    location.len = (uint32_t)self->frames.len - location.first;
    self->locations[index] = location;
    if (location.len == 1 && !location.missing_file)
        self->only_frames[index] = self->frames.items[location.first];
    return NULL;
}

static __attribute__((noinline)) struct error *append_location(struct pprof_frames *self, size_t index,
                                                               id_vector *stack)
{
    const char *problem = self->locations[index].len ? NULL : name_location(self, index);
    struct pprof_location location = self->locations[index];

    if (problem)
        return pprof_file_damage(self->file, self->file->locations.messages.items[index].data, problem);
    if (location.missing_file)
        perf_note_missing_file(self->namer.collector, location.missing_file);
    for (uint32_t i = 0; i < location.len; i++)
        vector_push(stack, self->frames.items[location.first + i]);
    return NULL;
}

struct error *pprof_frames_append(struct pprof_frames *self, struct slice ids, id_vector *stack)
{
    struct error *error = NULL;

    while (ids.len && stack->len <= DEPTH_LIMIT && !error) {
        const char *start = ids.data;
        uint64_t id;

        if (UNLIKELY(!protobuf_take_varint(&ids, &id)))
            return pprof_file_damage(self->file, start, PPROF_MALFORMED);

        size_t index = pprof_table_find(&self->file->locations, id);
        if (UNLIKELY(index == PPROF_NOT_FOUND))
            return pprof_file_damage(self->file, start, "a sample refers to a location that the file lacks");
        if (LIKELY(self->only_frames[index]))
            vector_push(stack, self->only_frames[index]);
        else
            error = append_location(self, index, stack);
    }
    return error;
}

size_t pprof_frames_count_dropped(const struct pprof_frames *self, const id_vector *stack)
{
    size_t count = self->dropped.len ? stack->len : 0;

    /* Matches at the root's end stay, or nothing would be left. The next one goes, with all that it calls. */
    while (count && id_map_get(&self->dropped, stack->items[count - 1]))
        count--;
    while (count && !id_map_get(&self->dropped, stack->items[count - 1]))
        count--;
    return count;
}
