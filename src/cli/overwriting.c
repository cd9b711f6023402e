#include "cli/overwriting.h"

#include <dirent.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/opening.h"
#include "output/output_file.h"

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_at(const struct stat *file, const char *path)
{
    struct stat status;

    return path && !(strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) &&
           is_same_file(file, &status);
}

/* False unless the output is an existing file, whose contents could be lost. */
static bool find_output(const char *path, struct stat *status)
{
    return !(output_is_standard(path) ? fstat(STDOUT_FILENO, status) : stat(path, status)) &&
           S_ISREG(status->st_mode) && status->st_size;
}

/* A recording of several files is named by its folder or by its main file. */
static bool is_part_of_recording(const struct stat *file, const char *input)
{
    CLEANUP(memory_release) char *path = realpath(input, NULL);
    const struct folder_layout *layout = path ? opening_find_folder(path) : NULL;

    if (path && !layout)
        layout = opening_find_folder_of(path);

    DIR *folder = layout ? opendir(path) : NULL;
    bool is_part = false;
    struct stat status;

    if (!folder)
        return false;
    for (const struct dirent *entry; !is_part && (entry = readdir(folder));)
        is_part = layout->is_part(slice_from_string(entry->d_name)) &&
                  !fstatat(dirfd(folder), entry->d_name, &status, 0) && is_same_file(file, &status);
    closedir(folder);
    return is_part;
}

static bool holds_mergeable_result(const struct job_settings *settings, const char *path)
{
    struct opening opening = { settings->input_format };
    struct input input;
    struct error *error = opening_open(&opening, &input, output_is_standard(path) ? "/dev/stdout" : path);
    bool is_mergeable = !error && (!opening.format || opening.format->is_own_result);

    error_destroy(error);
    error_destroy(opening.doubt);
    input_close(&input);
    return is_mergeable;
}

static struct error *refuse(const char *path, const char *input)
{
    return error_create(ERROR_USAGE, "the output '%s' would destroy the input '%s'; name another file",
                        output_is_standard(path) ? "-" : path, input_display_name(input));
}

struct error *overwriting_check(const struct job_settings *settings, const char *path, bool is_mergeable)
{
    const char *symbol_files[] = { settings->debug_paths.vmlinux, settings->debug_paths.kallsyms };
    struct stat output;

    if (!find_output(path, &output))
        return NULL;
    vector_for_each (input, &settings->inputs) {
        if (is_part_of_recording(&output, *input) ||
            (is_at(&output, *input) && !(is_mergeable && holds_mergeable_result(settings, path))))
            return refuse(path, *input);
    }
    for (size_t i = 0; i < ARRAY_LEN(symbol_files); i++) {
        if (is_at(&output, symbol_files[i]))
            return refuse(path, symbol_files[i]);
    }
    return NULL;
}

bool overwriting_replaces(const struct job_settings *settings, size_t input)
{
    struct stat output;

    return !output_is_standard(settings->output) && find_output(settings->output, &output) &&
           is_at(&output, settings->inputs.items[input]);
}

static bool find_folder(const char *path, struct stat *status)
{
    CLEANUP(memory_release) char *copy = memory_copy_string(slice_from_string(path));

    return !stat(dirname(copy), status);
}

bool overwriting_is_same_output(const char *a, const char *b)
{
    struct stat first, second;

    if (output_is_standard(a) || output_is_standard(b))
        return output_is_standard(a) && output_is_standard(b);
    if (!stat(a, &first) && !stat(b, &second))
        return is_same_file(&first, &second) && (S_ISREG(first.st_mode) || !strcmp(a, b));
    return slice_equal(slice_base_name(slice_from_string(a)), slice_base_name(slice_from_string(b))) &&
           find_folder(a, &first) && find_folder(b, &second) && is_same_file(&first, &second);
}
