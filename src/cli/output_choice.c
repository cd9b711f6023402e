#include "cli/output_choice.h"

#include <assert.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "cli/messages.h"

struct output_formats output_formats[RESULT_KIND_COUNT];

static size_t list_names(const char **names, enum result_kind kind)
{
    const struct writer *writer;
    size_t count = 0;

    while ((writer = writers_get(kind, count)))
        names[count++] = writer->name;
    /* One option of `diff` serves both of its results. */
    for (size_t i = 0; kind == RESULT_COMPARISON && (writer = writers_get(RESULT_VERDICT, i)); i++) {
        if (!writers_find(kind, writer->name))
            names[count++] = writer->name;
    }
    assert(count <= FORMATS_PER_RESULT);
    return count;
}

/* Option tables are constant, so they point to this array and it is filled in before anything reads them. */
static __attribute__((constructor)) void list_formats(void)
{
    for (enum result_kind kind = 0; kind < RESULT_KIND_COUNT; kind++) {
        struct output_formats *formats = &output_formats[kind];
        size_t count = list_names(formats->names + 1, kind);

        formats->names[0] = "";
        for (size_t i = 1; i <= count; i++) {
            const char *separator = i < count ? ", " : " or ";
            size_t len = strlen(formats->help);

            snprintf(formats->help + len, sizeof(formats->help) - len, "%s%s", i > 1 ? separator : "",
                     formats->names[i]);
        }
    }
}

/* Such names have always been taken, so they get a note and no error. */
static void note_false_promise(enum result_kind kind, const char *path, struct slice stem,
                               const struct writer *chosen)
{
    static const char *const promising[] = {
        ".png",   ".jpg",   ".jpeg", ".gif",  ".webp", ".bmp",     ".pdf",    ".ps",         ".eps",
        ".svg",   ".svgz",  ".dot",  ".html", ".htm",  ".xml",     ".yaml",   ".yml",        ".json",
        ".jsonl", ".csv",   ".tsv",  ".xls",  ".xlsx", ".parquet", ".sqlite", ".db",         ".pprof",
        ".pb",    ".proto", ".jfr",  ".data", ".zip",  ".xz",      ".bz2",    ".speedscope", ".cpuprofile",
    };
    CLEANUP(buffer_deinit) struct buffer formats = { 0 };
    const char *dot = slice_find_last_byte(stem, '.');
    struct slice suffix = dot ? slice_between(dot, slice_end(stem)) : SLICE("");
    bool is_promising = false;

    for (size_t i = 0; i < ARRAY_LEN(promising); i++)
        is_promising |=
            strlen(promising[i]) == suffix.len && !strncasecmp(promising[i], suffix.data, suffix.len);
    if (!is_promising || (chosen->suffix && !strncasecmp(chosen->suffix, suffix.data, suffix.len)))
        return;
    for (size_t i = 0; writers_get(kind, i); i++) {
        const struct writer *writer = writers_get(kind, i);

        buffer_printf(&formats, "%s%s", i ? ", " : "", writer->name);
        if (writer->suffix)
            buffer_printf(&formats, " (%s)", writer->suffix);
    }
    message_note("'%s' gets the format '%s', as %.*s selects none; the choices of --format are %s", path,
                 chosen->name, SLICE_ARGS(suffix), buffer_string(&formats));
}

static struct error *choose_by_suffix(enum result_kind kind, const char *path, const struct writer **writer)
{
    /* Other text under such a name would fail in whatever opens it next. */
    static const char *const reserved[] = { ".svg", ".json", ".csv", ".pb" };
    enum compression compression;
    struct slice stem = output_path_stem(path, &compression);
    const struct writer *candidate;

    for (size_t i = 0; (candidate = writers_get(kind, i)); i++) {
        if (candidate->suffix && slice_ends_with(stem, candidate->suffix)) {
            *writer = candidate;
            return NULL;
        }
    }
    for (size_t i = 0; i < ARRAY_LEN(reserved); i++) {
        if (slice_ends_with(stem, reserved[i]))
            return error_create(ERROR_USAGE,
                                "this command writes no %s file; to use that name anyway, add --format %s",
                                reserved[i], (*writer)->name);
    }
    note_false_promise(kind, path, stem, *writer);
    return NULL;
}

struct error *output_choose_writer(enum result_kind kind, unsigned format, const char *path,
                                   const char *fallback, const struct writer **writer)
{
    struct error *error = NULL;

    if (format) {
        *writer = writers_get(kind, format - 1);
    } else {
        *writer = fallback ? writers_find(kind, fallback) : writers_get(kind, 0);
        error = choose_by_suffix(kind, path, writer);
    }
    if (!error && (*writer)->is_binary && output_is_standard(path) && isatty(STDOUT_FILENO))
        return error_create(ERROR_USAGE, "%s's format is binary; write it to a file, as with -o cpu%s.gz",
                            (*writer)->name, (*writer)->suffix);
    return error;
}
