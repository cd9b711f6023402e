#include "pipeline/listing.h"

#include <sys/stat.h>

#include "analysis/source_extent.h"

/* Around a sampled line outside the function's own text, such as one of inlined code. */
#define CONTEXT_LINES 2

/* A function's sampled lines in one file. */
struct file_part {
    const struct sampled_line *lines;
    size_t len;
    uint64_t weight; /* of the heaviest */
};

struct lister {
    struct listing *listing;
    const struct source_search *search;
    struct outcome *notes;
};

static const struct source_file *find_file(const struct lister *self, uint32_t path, uint32_t function)
{
    struct listing *listing = self->listing;
    struct name_table *names = listing->focus->names;
    struct slice text = name_table_get(names, path);
    /* A bare name, as Java gives it, may be another file for another function. */
    uint64_t key = (uint64_t)(slice_find_byte(text, '/') ? 0 : function) << 32 | path;
    uint32_t index = id_map_intern(&listing->file_indexes, key, (uint32_t)listing->files.len + 1);

    if (index > listing->files.len) {
        struct source_file file;

        source_file_init(&file, self->search, text, name_table_get(names, function));
        vector_push(&listing->files, file);
    }
    return &listing->files.items[index - 1];
}

static bool is_newer_than(const struct source_file *file, const char *symfs, struct slice module)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    struct stat binary;

    buffer_printf(&path, "%s%.*s", symfs ? symfs : "", SLICE_ARGS(module));
    return slice_first(module) == '/' && !stat(buffer_string(&path), &binary) &&
           file->modified > binary.st_mtime;
}

static void check_file(const struct lister *self, const struct source_file *file, uint32_t found_at,
                       const struct focused_function *function, struct file_part part)
{
    static const struct note_kind missing = { "cannot find the source file '",
                                              "'; name a folder that has it with --source-dir",
                                              SEVERITY_CAVEAT, true };
    static const struct note_kind too_short = { "'",
                                                "' ends before a sampled line, so it is not what was built",
                                                SEVERITY_WARNING, true };
    static const struct note_kind newer = { "'", "' is newer than the binary, so its lines may have moved",
                                            SEVERITY_CAVEAT, true };
    const struct name_table *names = self->listing->focus->names;

    if (!found_at)
        outcome_note(self->notes, &missing, name_table_get(names, part.lines->file).data, 1);
    else if (part.lines[part.len - 1].number > file->lines.len)
        outcome_note(self->notes, &too_short, name_table_get(names, found_at).data, 1);
    else if (is_newer_than(file, self->search->symfs, name_table_get(names, function->module)))
        outcome_note(self->notes, &newer, name_table_get(names, found_at).data, 1);
}

/* Says for each line of the file whether it is shown. The caller owns the result. */
static bool *choose_lines(const struct source_file *file, struct slice function, struct file_part part)
{
    size_t count = file->lines.len;
    bool *is_shown = memory_zeroed(count + 1, sizeof(bool));
    struct source_extent extent = source_extent_find(file->lines.items, count, 0, function), first = extent;
    bool shows_definition = false;

    for (size_t i = 0; i < part.len && part.lines[i].number <= count; i++) {
        size_t index = part.lines[i].number - 1;

        while (extent.end <= index)
            extent = source_extent_find(file->lines.items, count, extent.end, function);

        struct source_extent shown = extent;
        shows_definition |= index >= extent.first;
        if (index < extent.first)
            shown = (struct source_extent){ index - MIN_OF(index, CONTEXT_LINES),
                                            MIN_OF(index + 1 + CONTEXT_LINES, count) };
        if (!is_shown[shown.first] || !is_shown[shown.end - 1])
            memset(is_shown + shown.first, true, shown.end - shown.first);
        is_shown[index] = true;
    }
    /* All its samples may lie in code that was inlined into it. */
    if (!shows_definition)
        memset(is_shown + first.first, true, first.end - first.first);
    return is_shown;
}

static void list_file(const struct lister *self, const struct focused_function *function,
                      struct file_part part, listing_row_vector *rows)
{
    struct name_table *names = self->listing->focus->names;
    const struct source_file *file = find_file(self, part.lines->file, function->name);
    uint32_t found_at = file->path.len ? name_table_intern(names, buffer_slice(&file->path)) : NAME_NONE;
    CLEANUP(memory_release) bool *is_shown = choose_lines(file, name_table_get(names, function->name), part);
    size_t next = 0;

    check_file(self, file, found_at, function, part);
    for (uint32_t i = 0; i < file->lines.len; i++) {
        struct listing_row row = { { part.lines->file, i + 1 }, found_at, file->lines.items[i] };

        if (next < part.len && part.lines[next].number == i + 1)
            row.line = part.lines[next++];
        if (is_shown[i])
            vector_push(rows, row);
    }
    for (; next < part.len; next++)
        vector_push(rows, (struct listing_row){ part.lines[next], found_at });
}

static int compare_parts(const void *left, const void *right)
{
    const struct file_part *a = left, *b = right;

    if (!a->lines->file != !b->lines->file)
        return a->lines->file ? -1 : 1;
    return a->weight != b->weight ? ORDER_OF(b->weight, a->weight) : ORDER_OF(a->lines, b->lines);
}

static void list_function(const struct lister *self, const struct focused_function *function,
                          listing_row_vector *rows)
{
    VECTOR(struct file_part) parts = { 0 };

    vector_for_each (line, &function->lines) {
        if (!parts.len || vector_last(&parts)->lines->file != line->file)
            vector_push(&parts, (struct file_part){ line });
        vector_last(&parts)->len++;
        vector_last(&parts)->weight = MAX_OF(vector_last(&parts)->weight, line->total.weight);
    }
    vector_sort(&parts, compare_parts);
    vector_for_each (part, &parts) {
        if (part->lines->file)
            list_file(self, function, *part, rows);
        for (size_t i = 0; !part->lines->file && i < part->len; i++)
            vector_push(rows, (struct listing_row){ part->lines[i] });
    }
    vector_deinit(&parts);
}

void listing_init(struct listing *listing, const struct focus *focus, const struct source_search *search,
                  struct outcome *notes)
{
    struct lister self = { listing, search, notes };

    *listing = (struct listing){ focus, memory_zeroed(focus->functions.len + 1, sizeof(listing_row_vector)) };
    for (size_t i = 0; i < focus->functions.len; i++)
        list_function(&self, &focus->functions.items[i], &listing->rows[i]);
}

void listing_deinit(struct listing *listing)
{
    for (size_t i = 0; listing->rows && i < listing->focus->functions.len; i++)
        vector_deinit(&listing->rows[i]);
    free(listing->rows);
    vector_for_each (file, &listing->files)
        source_file_deinit(file);
    vector_deinit(&listing->files);
    id_map_deinit(&listing->file_indexes);
}
