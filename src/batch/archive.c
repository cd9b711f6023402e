#include "batch/archive.h"

#include <errno.h>
#include <fts.h>
#include <unistd.h>

#include "formats/opening.h"
#include "profile/name_table.h"

#define ALREADY_TAKEN "another link leads to the same place"

struct walker {
    struct entry_list *list;
    VECTOR(char *) roots;     /* real paths */
    struct name_table *taken; /* the real paths of what was listed or reached through a link so far */
    char *out;
    struct stat out_status;
};

static bool is_within(const char *path, const char *folder)
{
    struct slice rest = slice_from_string(path);

    return slice_cut_prefix(&rest, folder) && (!rest.len || rest.data[0] == '/' || !strcmp(folder, "/"));
}

static bool take_once(struct walker *walker, const char *real_path)
{
    uint32_t count = name_table_count(walker->taken);

    return name_table_intern(walker->taken, slice_from_string(real_path)) == count;
}

static void add_concluded(struct walker *walker, const char *path, size_t base_len, enum entry_status status,
                          const char *message)
{
    entry_conclude(walker->list, entry_list_add(walker->list, slice_from_string(path), base_len), status,
                   message);
}

static void add_file(struct walker *walker, const char *path, size_t base_len, const struct stat *status)
{
    if (!S_ISREG(status->st_mode) && !opening_find_folder(path)) {
        add_concluded(walker, path, base_len, ENTRY_SKIPPED, "it is no regular file");
        return;
    }

    struct entry *entry = entry_list_add(walker->list, slice_from_string(path), base_len);
    entry_measure(path, status, &entry->size, &entry->time);
}

/* A link such as `latest` must not make a folder count twice. */
static bool is_worth_following(struct walker *walker, FTSENT *link, size_t base_len)
{
    CLEANUP(memory_release) char *target = realpath(link->fts_path, NULL);
    struct stat status;

    if (!target || stat(target, &status) != 0) {
        add_concluded(walker, link->fts_path, base_len, ENTRY_FAILED, strerror(errno));
        return false;
    }
    for (const FTSENT *above = link->fts_parent; above->fts_level >= FTS_ROOTLEVEL;
         above = above->fts_parent) {
        if (above->fts_statp->st_dev == status.st_dev && above->fts_statp->st_ino == status.st_ino)
            return true; /* fts reports the loop */
    }
    vector_for_each (root, &walker->roots) {
        if (is_within(*root, target) && strcmp(*root, target) != 0) {
            add_concluded(walker, link->fts_path, base_len, ENTRY_FAILED, "it is a link loop");
            return false;
        }
        if (is_within(target, *root) || is_within(target, walker->out)) {
            add_concluded(walker, link->fts_path, base_len, ENTRY_SKIPPED,
                          "it is a link into the archive or the output");
            return false;
        }
    }
    link->fts_number = true; /* see is_reached_twice() */
    if (take_once(walker, target))
        return true;
    add_concluded(walker, link->fts_path, base_len, ENTRY_SKIPPED, ALREADY_TAKEN);
    return false;
}

/* One link may lead to a folder, and another to something in it. `fts_number` marks a link that was followed,
 * and all that lies below it. */
static bool is_reached_twice(struct walker *walker, FTSENT *found)
{
    if (found->fts_number || !found->fts_level || !found->fts_parent->fts_number)
        return false;
    found->fts_number = true;

    CLEANUP(memory_release) char *real_path = realpath(found->fts_path, NULL);
    if (!real_path)
        memory_check_errno();
    return real_path && !take_once(walker, real_path);
}

/* Which of two links is followed must not depend on the order of a folder's entries. */
static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool lies_in_other_root(const struct walker *walker, size_t index)
{
    for (size_t i = 0; i < walker->roots.len; i++) {
        const char *own = walker->roots.items[index], *other = walker->roots.items[i];

        if (own && other && is_within(own, other) && (i < index || strcmp(own, other) != 0))
            return true;
    }
    return false;
}

static struct error *walk(struct walker *walker, const char *folder)
{
    FTS *tree = fts_open((char *[]){ (char *)folder, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         compare_names);
    size_t root_len = strlen(folder) + (slice_last(slice_from_string(folder)) != '/');
    struct error *error = NULL;
    FTSENT *found;

    memory_checked(tree);
    while (!error && (errno = 0, found = fts_read(tree))) {
        struct slice path = slice_from_string(found->fts_path);
        size_t base_len =
            found->fts_level ? MIN_OF(root_len, path.len) : path.len - slice_base_name(path).len;
        int kind = found->fts_info;

        if ((kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) && !found->fts_level)
            error = error_create(ERROR_FAILED, "cannot read '%s': %s", folder, strerror(found->fts_errno));
        else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
            add_concluded(walker, path.data, base_len, ENTRY_FAILED, strerror(found->fts_errno));
        else if (kind == FTS_DC || kind == FTS_SLNONE)
            add_concluded(walker, path.data, base_len, ENTRY_FAILED,
                          kind == FTS_DC ? "it is a link loop" : "its target is gone");
        else if (kind == FTS_SL)
            fts_set(tree, found, is_worth_following(walker, found, base_len) ? FTS_FOLLOW : FTS_SKIP);
        else if (kind == FTS_D && found->fts_statp->st_dev == walker->out_status.st_dev &&
                 found->fts_statp->st_ino == walker->out_status.st_ino)
            fts_set(tree, found, FTS_SKIP);
        else if (is_reached_twice(walker, found) && !fts_set(tree, found, FTS_SKIP))
            add_concluded(walker, path.data, base_len, ENTRY_SKIPPED, ALREADY_TAKEN);
        else if (kind == FTS_D ? opening_find_folder(path.data) && !fts_set(tree, found, FTS_SKIP)
                               : kind != FTS_DP)
            add_file(walker, path.data, base_len, found->fts_statp);
    }
    if (!error && errno)
        error = error_create(ERROR_FAILED, "cannot read '%s': %m", folder);
    fts_close(tree);
    return error;
}

/* The folders only say where the layout starts. A listed path may start with one, or be relative to one. */
static void add_listed(struct walker *walker, const char *listed, const string_vector *folders)
{
    CLEANUP(buffer_deinit) struct buffer joined = { 0 };
    const char *path = listed;
    size_t base_len = 0;
    struct stat status;

    vector_for_each (folder, folders) {
        joined.len = 0;
        buffer_printf(&joined, "%s%s", *folder, slice_last(slice_from_string(*folder)) == '/' ? "" : "/");
        base_len = joined.len;
        if (slice_starts_with(slice_from_string(listed), buffer_string(&joined)))
            break;

        struct slice below = slice_from_string(listed);
        slice_cut_prefix(&below, "./");
        buffer_append(&joined, below);
        if (listed[0] != '/' && !access(buffer_string(&joined), F_OK)) {
            path = joined.data;
            break;
        }
        base_len = 0;
    }

    CLEANUP(memory_release) char *target = realpath(path, NULL);
    if (!target || stat(path, &status) != 0) {
        add_concluded(walker, path, base_len, ENTRY_FAILED, strerror(errno));
        return;
    }

    /* A recording's folder and its main file are one recording. */
    opening_find_folder_of(target);
    if (!is_within(target, walker->out) && take_once(walker, target))
        add_file(walker, path, base_len, &status);
}

static struct error *read_list(struct walker *walker, const char *list_path, const string_vector *folders)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(input_close) struct input input;
    struct error *error = input_open(&input, list_path);

    while (!error && source_read_line(input.text, &line)) {
        struct slice path = buffer_slice(&line);

        if (slice_find_byte(path, '\0'))
            return input_failure(
                &input,
                error_create(ERROR_FAILED,
                             "it holds NUL bytes; list one path to a line, as find -print does"),
                list_path);
        slice_cut_prefix(&path, "\xef\xbb\xbf");
        line.len -= slice_cut_suffix(&path, "\r");
        buffer_string(&line);
        if (slice_trim(path).len)
            add_listed(walker, path.data, folders);
    }
    return input_failure(&input, error, list_path);
}

struct error *archive_list(struct entry_list *list, const string_vector *folders, const char *list_path,
                           const char *out, string_vector *empty_folders)
{
    struct walker walker = { list, .out = realpath(out, NULL) };
    struct error *error = NULL;

    if (!walker.out)
        return error_create(ERROR_FAILED, "cannot write '%s': %m", out);
    walker.taken = name_table_create();
    if (stat(out, &walker.out_status) != 0)
        error = error_create(ERROR_FAILED, "cannot write '%s': %m", out);
    for (size_t i = 0; i < folders->len && !error; i++) {
        char *root = realpath(folders->items[i], NULL);

        if (!root)
            error = error_create(ERROR_FAILED, "cannot read '%s': %m", folders->items[i]);
        else if (is_within(root, walker.out))
            error = error_create(ERROR_USAGE, "'%s' lies in the output folder", folders->items[i]);
        vector_push(&walker.roots, root);
    }
    if (list_path && !error)
        error = read_list(&walker, list_path, folders);
    for (size_t i = 0; i < folders->len && !error && !list_path; i++) {
        size_t found_before = list->entries.len;

        if (lies_in_other_root(&walker, i))
            continue;
        error = walk(&walker, folders->items[i]);
        if (list->entries.len == found_before)
            vector_push(empty_folders, folders->items[i]);
    }
    name_table_destroy(walker.taken);
    entry_list_sort(list);
    vector_for_each (root, &walker.roots)
        free(*root);
    vector_deinit(&walker.roots);
    free(walker.out);
    return error;
}
