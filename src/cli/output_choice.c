#include "cli/output_choice.h"

#include "output/output_file.h"

struct error *output_choose_format(const struct output_formats *choices, const char *path, unsigned fallback,
                                   unsigned *format)
{
    /* Other text under such a name would fail in whatever opens it next. */
    static const char *const telling[] = { ".svg", ".json", ".csv", ".pb" };
    enum compression compression;
    struct slice stem = output_path_stem(path, &compression);

    for (unsigned i = 1; choices->names[i] && !*format; i++) {
        if (*choices->suffixes[i] && slice_ends_with(stem, choices->suffixes[i]))
            *format = i;
    }
    for (size_t i = 0; i < ARRAY_LEN(telling) && !*format; i++) {
        if (slice_ends_with(stem, telling[i]))
            return error_create(ERROR_USAGE,
                                "this command writes no %s file; to use that name anyway, add --format %s",
                                telling[i], choices->names[fallback]);
    }
    if (!*format)
        *format = fallback;
    return NULL;
}
