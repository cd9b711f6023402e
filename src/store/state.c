#include "store/state.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/leftovers.h"
#include "base/whole_file.h"
#include "input/input.h"
#include "output/output_file.h"
#include "store/catalogue.h"
#include "store/format_1.h"

#define JOB_LOCK ".state/lock"
#define READ_STEP (64 * KIB)
#define ATTEMPTS 3

const char *state_path(const struct state *state, const char *name, struct buffer *path)
{
    path->len = 0;
    buffer_printf(path, "%s/%s", state->folder, name);
    return buffer_string(path);
}

const char *state_scratch_path(struct state *state, const char *suffix, struct buffer *path)
{
    path->len = 0;
    buffer_printf(path, "%s/.state/scratch/%u%s", state->folder, state->scratch_count++, suffix);
    return buffer_string(path);
}

static bool has_file(const struct state *state, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    return !access(state_path(state, name, &path), F_OK) || (errno != ENOENT && errno != ENOTDIR);
}

static bool has_catalogue(const struct state *state)
{
    return has_file(state, STATE_CATALOGUE) || has_file(state, STATE_CATALOGUE_COPY);
}

bool state_exists(const char *folder)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    return strcmp(folder, "-") != 0 && *folder &&
           !access(state_path(&(struct state){ folder }, ".state/.", &path), F_OK);
}

void state_empty_folder(const struct state *state, const char *name,
                        bool (*stays)(const void *context, struct slice name), const void *context)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    DIR *folder = opendir(state_path(state, name, &path));

    if (!folder) {
        memory_check_errno();
        return;
    }
    for (struct dirent *file; (file = readdir(folder));) {
        if (!stays || !stays(context, slice_from_string(file->d_name)))
            unlinkat(dirfd(folder), file->d_name, 0);
    }
    closedir(folder);
}

/* On NFS, a file that another machine replaces goes away under its reader. */
static bool read_file(const char *path, struct buffer *bytes)
{
    for (int attempt = 1; !whole_file_read(path, bytes); attempt++) {
        if (errno != ESTALE || attempt == ATTEMPTS)
            return false;
    }
    return true;
}

static bool read_copy(struct state *state)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(buffer_deinit) struct buffer bytes = { 0 };
    CLEANUP(input_close) struct input input;
    struct error *error = input_open_bytes(&input, state_path(state, STATE_CATALOGUE_COPY, &path), true);

    for (size_t len; !error && (len = source_read(input.text, buffer_reserve(&bytes, READ_STEP), READ_STEP));)
        bytes.len += len;
    error_destroy(error);
    return catalogue_decode(buffer_slice(&bytes), state->folder, &state->facts, &state->known);
}

static struct error *read_catalogue(struct state *state)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(buffer_deinit) struct buffer bytes = { 0 };

    state->version = STATE_VERSION;
    if (!read_file(state_path(state, STATE_CATALOGUE, &path), &bytes) && errno != ENOENT && errno != EIO)
        return error_create(ERROR_FAILED, "cannot read '%s': %m", path.data);
    if (catalogue_decode(buffer_slice(&bytes), state->folder, &state->facts, &state->known))
        return NULL;
    state->is_from_copy = true;
    if (read_copy(state))
        return NULL;
    return error_create(ERROR_FAILED,
                        "'%s' and its copy are damaged; restore one from a backup, or remove '%s/.state' to "
                        "start afresh from the files that the archive still has",
                        path.data, state->folder);
}

static int is_pending_file(const struct dirent *file)
{
    return slice_ends_with(slice_from_string(file->d_name), STATE_PENDING_SUFFIX);
}

/* Adds what unfinished jobs have read. Damage here only means that files are read again. */
static void read_pending(struct state *state)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(buffer_deinit) struct buffer bytes = { 0 };
    struct dirent **files = NULL;
    int count = scandir(state_path(state, ".state/results", &path), &files, is_pending_file, alphasort);
    size_t first = state->known.entries.len;
    struct job_facts facts;

    if (count < 0)
        memory_check_errno();
    for (int i = 0; i < count; i++) {
        path.len = 0;
        buffer_printf(&path, "%s/.state/results/%s", state->folder, files[i]->d_name);
        if (read_file(buffer_string(&path), &bytes) &&
            catalogue_decode(buffer_slice(&bytes), state->folder, &facts, &state->known))
            state->facts.keeps |= facts.keeps;
        free(files[i]);
    }
    free(files);
    for (size_t i = first; i < state->known.entries.len; i++)
        state->known.entries.items[i].is_pending = true;
}

static struct error *read_state(struct state *state, enum state_use use, bool is_format_2)
{
    struct error *error = manifest_read(&state->manifest, &state->facts, &state->known, state->folder);

    /* A query has no use for the manifest of format 2, unless that tells of a newer format. */
    if (error && use == STATE_FOR_QUERY && is_format_2 && state->manifest.version <= STATE_VERSION) {
        error_destroy(error);
        error = NULL;
    }
    if (error)
        return error;
    if (is_format_2) {
        if (state->manifest.version < STATE_VERSION)
            state->manifest.digest = "";
        return read_catalogue(state);
    }
    if (state->manifest.version == STATE_VERSION && has_file(state, STATE_QUERY_LOCK) &&
        *state->manifest.digest)
        return read_catalogue(state);
    state->version = state->manifest.version == 1;
    return state->version ? format_1_read_entries(&state->known, &state->facts, state->folder) : NULL;
}

static void forget_contents(struct state *state)
{
    descriptor_close(&state->lock);
    vector_deinit(&state->manifest.outputs);
    entry_list_deinit(&state->known);
}

/* A job leaves old results where they are while a query holds this lock. In format 1 it is on the journal.
 * Without locks, as on some mounts, the query goes ahead, and names any result that it then misses. */
static struct error *open_for_query(struct state *state)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    for (int attempt = 1;; attempt++) {
        bool is_format_2 = has_catalogue(state);

        state->lock = open(state_path(state, is_format_2 ? STATE_QUERY_LOCK : FORMAT_1_JOURNAL, &path),
                           O_RDONLY | O_CLOEXEC);
        if (state->lock >= 0)
            flock(state->lock, LOCK_SH);

        struct error *error = read_state(state, STATE_FOR_QUERY, is_format_2);
        if (is_format_2 == has_catalogue(state) || attempt == ATTEMPTS)
            return error;
        error_destroy(error);
        forget_contents(state);
        *state = (struct state){ state->folder, .facts = NO_JOB_FACTS };
    }
}

static bool make_folders(struct state *state)
{
    static const char *const names[] = { ".state/results/", ".state/scratch/" };
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    return output_make_folders(state_path(state, names[0], &path)) &&
           output_make_folders(state_path(state, names[1], &path));
}

struct error *state_open(struct state *state, const char *folder, enum state_use use)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    bool is_job = use == STATE_FOR_JOB;

    *state = (struct state){ folder, .facts = NO_JOB_FACTS };
    if (use == STATE_FOR_QUERY)
        return open_for_query(state);
    if (is_job && !make_folders(state))
        return error_create(ERROR_FAILED, "cannot write '%s': %m", folder);
    state->lock =
        open(state_path(state, JOB_LOCK, &path), O_CLOEXEC | (is_job ? O_RDWR | O_CREAT : O_RDONLY), 0666);
    if (state->lock < 0)
        return error_create(ERROR_FAILED,
                            is_job ? "cannot write '%s': %m" : "'%s' is no folder of a batch: %m", folder);
    if (flock(state->lock, LOCK_NB | (is_job ? LOCK_EX : LOCK_SH)))
        return error_create(
            ERROR_FAILED,
            errno == EWOULDBLOCK ? "another job holds the lock on '%s'" : "cannot lock '%s': %m", folder);

    struct error *error = read_state(state, use, has_catalogue(state));
    if (error || !is_job)
        return error;
    leftovers_set_folder(state_path(state, ".state/scratch", &state->scratch));
    state_empty_folder(state, ".state/scratch", NULL, NULL);
    read_pending(state);
    return NULL;
}

void state_close(struct state *state)
{
    if (state->scratch_count)
        state_empty_folder(state, ".state/scratch", NULL, NULL);
    if (state->scratch.len)
        leftovers_set_folder(NULL);
    buffer_deinit(&state->scratch);
    forget_contents(state);
}
