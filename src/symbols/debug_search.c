#include "symbols/debug_search.h"

#include <dirent.h>
#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/buffer.h"
#include "symbols/shortage.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"
#define DEBUGINFOD_CLIENT "libdebuginfod.so.1"
/* For the client's cache, the resolver, a connection and its certificates. */
#define DEBUGINFOD_DESCRIPTORS 8

/* Paths to try, each followed by a NUL. */
#define add_path(list, ...) (buffer_printf((list), __VA_ARGS__), buffer_append_byte((list), '\0'))

static void append_cache_dir(struct buffer *out, const struct debug_paths *paths)
{
    const char *home = getenv("HOME");

    if (paths->buildid_dir)
        buffer_append_string(out, paths->buildid_dir);
    else
        buffer_printf(out, "%s/.debug", home ? home : "");
}

static void append_build_id(struct buffer *out, struct slice id)
{
    for (size_t i = 0; i < id.len; i++)
        buffer_printf(out, i ? "%02x" : "%02x/", (unsigned char)id.data[i]);
}

const char *debug_search_cached(const struct debug_paths *paths, struct slice build_id, const char *name,
                                struct buffer *path)
{
    path->len = 0;
    append_cache_dir(path, paths);
    buffer_append_string(path, "/.build-id/");
    append_build_id(path, build_id);
    buffer_printf(path, "/%s", name);
    return buffer_string(path);
}

/* perf keeps each build that it has recorded as CACHE/PATH/BUILD_ID/elf. */
static void add_cached_builds(struct buffer *list, const struct debug_paths *paths, const char *path)
{
    CLEANUP(buffer_deinit) struct buffer folder = { 0 };
    struct dirent **entries = NULL;

    append_cache_dir(&folder, paths);
    buffer_printf(&folder, "/%s", path);
    shortage_watch();

    int count = scandir(buffer_string(&folder), &entries, NULL, alphasort);
    shortage_check(folder.data);
    for (int i = 0; i < count; i++) {
        add_path(list, "%s/%s/elf", buffer_string(&folder), entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

static bool is_known_build(const elf_file_vector *builds, const struct elf_file *file)
{
    vector_for_each (build, builds) {
        if (file->build_id.len && slice_equal((*build)->build_id, file->build_id))
            return true;
    }
    return false;
}

void debug_search_builds(const struct debug_paths *paths, const char *path, elf_file_vector *builds)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    struct slice own = slice_from_string(path);
    bool is_deleted = slice_cut_suffix(&own, " (deleted)");
    struct slice base = slice_base_name(own);
    CLEANUP(memory_release) char *plain = memory_copy_string(own);

    if (paths->vmlinux && (slice_starts_with(own, "[kernel.") || slice_starts_with(base, "vmlinux")))
        add_path(&list, "%s", paths->vmlinux);
    /* What lies at the path of a deleted file is another one. */
    if (path[0] != '[' && (paths->symfs || !is_deleted))
        add_path(&list, "%s%s%s", paths->symfs ? paths->symfs : "", paths->symfs ? "/" : "", plain);
    add_cached_builds(&list, paths, plain);
    vector_for_each (dir, &paths->debug_dirs) {
        add_path(&list, "%s/%s", *dir, base.data);
        add_path(&list, "%s/%.*s.debug", *dir, SLICE_ARGS(base));
    }
    for (struct slice rest = buffer_slice(&list); rest.len;) {
        struct elf_file *file = elf_file_open(slice_take_until(&rest, '\0').data);

        if (file && !is_known_build(builds, file))
            vector_push(builds, file);
        else
            elf_file_close(file);
    }
}

/* What is known of the debug file's name. */
struct clues {
    struct buffer id; /* `xx/rest`, or empty */
    const char *path, *link;
    uint32_t crc;
};

static void add_in_debug_dir(struct buffer *list, const char *root, const char *dir, struct clues *clues)
{
    struct slice path = slice_from_string(clues->path), base = slice_base_name(path);

    if (clues->id.len)
        add_path(list, "%s%s/.build-id/%s.debug", root, dir, buffer_string(&clues->id));
    if (clues->link) {
        add_path(list, "%s%s/%.*s%s", root, dir, SLICE_ARGS(slice_head(path, path.len - base.len)),
                 clues->link);
        add_path(list, "%s%s/%s", root, dir, clues->link);
    }
    add_path(list, "%s%s/%s.debug", root, dir, clues->path);
    add_path(list, "%s%s/%s", root, dir, clues->path);
    add_path(list, "%s%s/%s.debug", root, dir, base.data);
    add_path(list, "%s%s/%s", root, dir, base.data);
}

static void add_debug_places(struct buffer *list, const struct debug_paths *paths,
                             const struct elf_file *binary, struct clues *clues)
{
    struct slice own = slice_from_string(binary->path);
    struct slice folder = slice_head(own, own.len - slice_base_name(own).len);

    if (clues->link) {
        add_path(list, "%.*s%s", SLICE_ARGS(folder), clues->link);
        add_path(list, "%.*s.debug/%s", SLICE_ARGS(folder), clues->link);
    }
    vector_for_each (dir, &paths->debug_dirs)
        add_in_debug_dir(list, "", *dir, clues);
    if (paths->symfs)
        add_in_debug_dir(list, paths->symfs, SYSTEM_DEBUG_DIR, clues);
    add_in_debug_dir(list, "", SYSTEM_DEBUG_DIR, clues);
    for (int i = 0; i < 2 && clues->id.len; i++) {
        append_cache_dir(list, paths);
        add_path(list, "/.build-id/%s/%s", buffer_string(&clues->id), i ? "elf" : "debug");
    }
}

/* The client is loaded only now, as it brings a whole HTTP stack with it. A static build, which has no
 * loader, must not mix its C library with the machine's. */
static void *load_debuginfod(void)
{
    const char *urls = getenv("DEBUGINFOD_URLS");

    if (!urls || !*urls || !getauxval(AT_BASE))
        return NULL;
    shortage_watch();

    void *library = dlopen(DEBUGINFOD_CLIENT, RTLD_NOW);
    /* dlerror() sets errno, except where the loader has "failed to map" a library or "cannot map" its data.
     */
    if (!library && strstr(dlerror(), " map "))
        errno = ENOMEM;
    shortage_check(DEBUGINFOD_CLIENT);
    return library;
}

/* The client answers a lack of descriptors as it answers a server that is down. */
static void check_spare_descriptors(void)
{
    int spares[DEBUGINFOD_DESCRIPTORS];
    size_t count = 0;

    while (count < ARRAY_LEN(spares) && (spares[count] = dup(STDERR_FILENO)) >= 0)
        count++;
    while (count)
        close(spares[--count]);
    shortage_check(DEBUGINFOD_CLIENT);
}

static struct elf_file *ask_debuginfod(struct slice build_id)
{
    void *library = build_id.len ? load_debuginfod() : NULL;

    if (!library)
        return NULL;

    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const char *, int, char **) = dlsym(library, "debuginfod_find_debuginfo");
    void (*end)(void *) = dlsym(library, "debuginfod_end");
    void *client = begin && find && end ? begin() : NULL;
    CLEANUP(memory_release) char *path = NULL;

    shortage_check(DEBUGINFOD_CLIENT);
    if (!client)
        return NULL;

    int fd = find(client, build_id.data, (int)build_id.len, &path);
    end(client);
    if (fd < 0) {
        errno = -fd;
        shortage_check(DEBUGINFOD_CLIENT);
        check_spare_descriptors();
        return NULL;
    }
    close(fd);
    return elf_file_open(path);
}

/* Closes a file that is not the one. */
static struct elf_file *keep_if_matching(struct elf_file *file, const struct elf_file *binary,
                                         const struct clues *clues)
{
    if (file && elf_file_has_lines(file) &&
        (binary->build_id.len ? slice_equal(file->build_id, binary->build_id)
                              : clues->link && elf_file_crc(file) == clues->crc))
        return file;
    elf_file_close(file);
    return NULL;
}

struct elf_file *debug_search_detached(const struct debug_paths *paths, const char *path,
                                       const struct elf_file *binary)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    struct clues clues = { .path = path };
    struct elf_file *found = NULL;

    clues.link = dwelf_elf_gnu_debuglink(binary->elf, &clues.crc);
    append_build_id(&clues.id, binary->build_id);
    add_debug_places(&list, paths, binary, &clues);
    buffer_deinit(&clues.id);
    for (struct slice rest = buffer_slice(&list); rest.len && !found;)
        found = keep_if_matching(elf_file_open(slice_take_until(&rest, '\0').data), binary, &clues);
    return found ? found : keep_if_matching(ask_debuginfod(binary->build_id), binary, &clues);
}
