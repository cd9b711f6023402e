#include "symbols/debug_search.h"

#include <dirent.h>
#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "symbols/shortage.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"
#define ASK_DEBUG_FILE "debuginfod_find_debuginfo"
#define ASK_BINARY "debuginfod_find_executable"
#define DEBUGINFOD_CLIENT "libdebuginfod.so.1"
/* For the client's cache, the resolver, a connection and its certificates. */
#define DEBUGINFOD_DESCRIPTORS 8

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
        path_list_add(list, "%s/%s/elf", buffer_string(&folder), entries[i]->d_name);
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
        path_list_add(&list, "%s", paths->vmlinux);
    /* What lies at the path of a deleted file is another one. */
    if (path[0] != '[' && (paths->symfs || !is_deleted))
        path_list_add(&list, "%s%s%s", paths->symfs ? paths->symfs : "", paths->symfs ? "/" : "", plain);
    add_cached_builds(&list, paths, plain);
    vector_for_each (dir, &paths->debug_dirs) {
        path_list_add(&list, "%s/%s", *dir, base.data);
        path_list_add(&list, "%s/%.*s.debug", *dir, SLICE_ARGS(base));
    }
    for (struct slice rest = buffer_slice(&list); rest.len;) {
        struct elf_file *file = elf_file_open(slice_take_until(&rest, '\0').data);

        if (file && !is_known_build(builds, file))
            vector_push(builds, file);
        else
            elf_file_close(file);
    }
}

/* What is known of the debug file that is looked for. */
struct clues {
    struct slice build_id;
    struct buffer id;               /* the same as `xx/rest` */
    const char *path;               /* of the module, as it was recorded */
    const char *binary_path, *link; /* may be NULL */
    uint32_t crc;
    bool needs_lines; /* so a symbol table is not enough */
};

static void add_in_debug_dir(struct buffer *list, const char *root, const char *dir, struct clues *clues)
{
    struct slice path = slice_from_string(clues->path), base = slice_base_name(path);

    if (clues->id.len)
        path_list_add(list, "%s%s/.build-id/%s.debug", root, dir, buffer_string(&clues->id));
    if (clues->link) {
        path_list_add(list, "%s%s/%.*s%s", root, dir, SLICE_ARGS(slice_head(path, path.len - base.len)),
                      clues->link);
        path_list_add(list, "%s%s/%s", root, dir, clues->link);
    }
    path_list_add(list, "%s%s/%s.debug", root, dir, clues->path);
    path_list_add(list, "%s%s/%s", root, dir, clues->path);
    path_list_add(list, "%s%s/%s.debug", root, dir, base.data);
    path_list_add(list, "%s%s/%s", root, dir, base.data);
}

static struct slice folder_of(const char *path)
{
    struct slice own = slice_from_string(path);

    return slice_head(own, own.len - slice_base_name(own).len);
}

static void add_debug_places(struct buffer *list, const struct debug_paths *paths, struct clues *clues)
{
    struct slice root = slice_from_string(clues->binary_path ? clues->binary_path : "");
    struct slice folder = folder_of(root.data);

    if (clues->link) {
        path_list_add(list, "%.*s%s", SLICE_ARGS(folder), clues->link);
        path_list_add(list, "%.*s.debug/%s", SLICE_ARGS(folder), clues->link);
    }
    vector_for_each (dir, &paths->debug_dirs)
        add_in_debug_dir(list, "", *dir, clues);
    if (paths->symfs)
        add_in_debug_dir(list, paths->symfs, SYSTEM_DEBUG_DIR, clues);
    /* A binary from a running container has its debug file there too. */
    if (slice_starts_with(root, "/proc/") && slice_cut_suffix(&root, clues->path)) {
        CLEANUP(memory_release) char *container = memory_copy_string(root);

        add_in_debug_dir(list, container, SYSTEM_DEBUG_DIR, clues);
    }
    add_in_debug_dir(list, "", SYSTEM_DEBUG_DIR, clues);
    for (int i = 0; i < 2 && clues->id.len; i++) {
        append_cache_dir(list, paths);
        path_list_add(list, "/.build-id/%s/%s", buffer_string(&clues->id), i ? "elf" : "debug");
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

/* `request` names the client's function. */
static struct elf_file *ask_debuginfod(struct slice build_id, const char *request)
{
    void *library = build_id.len ? load_debuginfod() : NULL;

    if (!library)
        return NULL;

    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    int (*find)(void *, const char *, int, char **) = dlsym(library, request);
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

    struct elf_file *file = elf_file_open_part(path);
    if (file && elf_file_is_build(file, build_id))
        return file;
    elf_file_close(file);
    return NULL;
}

static bool is_useful(const struct elf_file *file, const struct clues *clues)
{
    return elf_file_has_lines(file) || (!clues->needs_lines && elf_file_section(file, SHT_SYMTAB));
}

static bool belongs_to_binary(const struct elf_file *file, const struct clues *clues)
{
    return clues->build_id.len ? elf_file_is_build(file, clues->build_id)
                               : clues->link && elf_file_crc(file) == clues->crc;
}

/* Whether a file lies at `path`, but gave no `file` or one without sections, as after it was cut short. */
static bool is_damaged(const struct elf_file *file, const char *path)
{
    struct stat status;

    return file ? !elf_nextscn(file->elf, NULL) : !stat(path, &status) && S_ISREG(status.st_mode);
}

static bool is_named_as_debug_file(struct slice path, const struct clues *clues)
{
    return slice_ends_with(path, ".debug") || slice_ends_with(path, "/debug") ||
           (clues->link && slice_is(slice_base_name(path), clues->link));
}

/* The first with line tables, or else the first that is useful. `damaged` gets the first that is. */
static struct elf_file *search_places(const struct debug_paths *paths, struct clues *clues,
                                      struct file_fault *damaged)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    struct elf_file *found = NULL;

    append_build_id(&clues->id, clues->build_id);
    add_debug_places(&list, paths, clues);
    buffer_deinit(&clues->id);
    for (struct slice rest = buffer_slice(&list); rest.len && !(found && elf_file_has_lines(found));) {
        struct slice path = slice_take_until(&rest, '\0');
        struct elf_file *file = elf_file_open(path.data);

        if (is_named_as_debug_file(path, clues) && is_damaged(file, path.data))
            file_fault_set(damaged, FAULT_DAMAGED_DEBUG_FILE, path.data);
        if (file && (found ? elf_file_has_lines(file) : is_useful(file, clues)) &&
            belongs_to_binary(file, clues)) {
            elf_file_close(found);
            found = file;
        } else {
            elf_file_close(file);
        }
    }
    return found;
}

static struct elf_file *search(const struct debug_paths *paths, struct clues *clues, struct file_fault *fault)
{
    CLEANUP(file_fault_deinit) struct file_fault damaged = { 0 };
    struct elf_file *found = search_places(paths, clues, &damaged);

    if (!found && !clues->binary_path)
        found = ask_debuginfod(clues->build_id, ASK_BINARY);
    if (!found)
        found = ask_debuginfod(clues->build_id, ASK_DEBUG_FILE);
    if (!found && damaged.kind)
        file_fault_set(fault, damaged.kind, damaged.path);
    return found;
}

struct elf_file *debug_search_detached(const struct debug_paths *paths, const char *path,
                                       const struct elf_file *binary, bool needs_lines,
                                       struct file_fault *fault)
{
    struct clues clues = { binary->build_id, .path = path, .binary_path = binary->path,
                           .needs_lines = needs_lines };

    clues.link = dwelf_elf_gnu_debuglink(binary->elf, &clues.crc);
    return search(paths, &clues, fault);
}

struct elf_file *debug_search_by_build_id(const struct debug_paths *paths, const char *path,
                                          struct slice build_id, struct file_fault *fault)
{
    return search(paths, &(struct clues){ build_id, .path = path }, fault);
}

static void add_shared_places(struct buffer *list, const struct debug_paths *paths,
                              const struct elf_file *file, const char *link, const char *id)
{
    /* A debug file is mostly found through a symbolic link, and a relative `link` starts from the file
     * itself. */
    CLEANUP(memory_release) char *real = realpath(file->path, NULL);
    const char *symfs = paths->symfs ? paths->symfs : "",
               *base = slice_base_name(slice_from_string(link)).data;
    const char *in_dwz_folder = strstr(link, "/.dwz/");

    if (link[0] != '/')
        path_list_add(list, "%.*s%s", SLICE_ARGS(folder_of(real ? real : file->path)), link);
    vector_for_each (dir, &paths->debug_dirs) {
        path_list_add(list, "%s/.build-id/%s.debug", *dir, id);
        path_list_add(list, "%s/%s", *dir, in_dwz_folder ? in_dwz_folder : link);
        path_list_add(list, "%s/.dwz/%s", *dir, base);
        path_list_add(list, "%s/%s", *dir, base);
    }
    for (int i = !*symfs; i < 2; i++) {
        path_list_add(list, "%s" SYSTEM_DEBUG_DIR "/.build-id/%s.debug", i ? "" : symfs, id);
        path_list_add(list, "%s/%s", i ? "" : symfs, link);
    }
}

struct elf_file *debug_search_shared(const struct debug_paths *paths, const struct elf_file *file,
                                     const char *link, struct slice build_id)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    CLEANUP(buffer_deinit) struct buffer id = { 0 };

    append_build_id(&id, build_id);
    add_shared_places(&list, paths, file, link, buffer_string(&id));
    for (struct slice rest = buffer_slice(&list); rest.len;) {
        struct elf_file *shared = elf_file_open_part(slice_take_until(&rest, '\0').data);

        if (shared && elf_file_is_build(shared, build_id))
            return shared;
        elf_file_close(shared);
    }
    return ask_debuginfod(build_id, ASK_DEBUG_FILE);
}

void debug_search_packages(const struct debug_paths *paths, const char *path, const struct elf_file *binary,
                           const struct elf_file *file, elf_file_vector *packages, struct file_fault *damaged)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    struct slice own = slice_from_string(file->path);

    path_list_add(&list, "%s.dwp", binary->path);
    if (file != binary)
        path_list_add(&list, "%s.dwp", file->path);
    if (slice_cut_suffix(&own, ".debug"))
        path_list_add(&list, "%.*s.dwp", SLICE_ARGS(own));
    vector_for_each (dir, &paths->debug_dirs) {
        path_list_add(&list, "%s/%s.dwp", *dir, path);
        path_list_add(&list, "%s/%s.dwp", *dir, slice_base_name(slice_from_string(path)).data);
    }
    path_list_add(&list, "%s/%s.dwp", paths->symfs ? paths->symfs : "", path);
    path_list_add(&list, "%s" SYSTEM_DEBUG_DIR "/%s.dwp", paths->symfs ? paths->symfs : "", path);
    for (struct slice rest = buffer_slice(&list); rest.len;) {
        const char *place = slice_take_until(&rest, '\0').data;
        struct elf_file *package = elf_file_open_part(place);

        if (is_damaged(package, place))
            file_fault_set(damaged, FAULT_DAMAGED_DEBUG_FILE, place);
        if (package) {
            elf_file_unpack(package);
            vector_push(packages, package);
        }
    }
}
