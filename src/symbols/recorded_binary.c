#include "symbols/recorded_binary.h"

struct search {
    const char *path;
    struct slice build_id;
    const struct provenance *provenance;
    bool is_other_file_at_path;
    struct elf_file *binary, *debug_file;
};

/* Takes over the file, which may be NULL. */
static void offer(struct search *search, struct elf_file *file)
{
    struct elf_file **place = file && elf_file_lacks_code(file) ? &search->debug_file : &search->binary;

    if (!*place && file && (!search->build_id.len || elf_file_is_build(file, search->build_id)))
        *place = file;
    else
        elf_file_close(file);
}

/* What the user has brought is believed. With no id to go by, a copy in perf's cache may be of any age, and
 * the file at the recorded path may have been rebuilt. */
static bool is_plausible(const struct search *search, const struct elf_file *file)
{
    if (search->build_id.len)
        return true;
    if (strcmp(file->path, search->path) != 0)
        return !slice_ends_with(slice_from_string(file->path), "/elf");
    return !search->is_other_file_at_path && !provenance_predates(search->provenance, file->path);
}

/* Once a container's process has gone, perf stores the id of the host's file at the same path. */
static void drop_id_of_other_file(struct search *search)
{
    struct elf_file *other = elf_file_open(search->path);

    if (other && elf_file_is_build(other, search->build_id))
        search->build_id.len = 0;
    elf_file_close(other);
}

static void offer_from_process(struct search *search, const char *path)
{
    const struct provenance *provenance = search->provenance;

    /* The inode is better evidence than an id that perf may have read from the host's file. */
    if (provenance_matches(provenance, path) && !provenance_predates(provenance, path))
        search->binary = elf_file_open(path);
    else if (search->build_id.len)
        offer(search, elf_file_open(path));
}

/* /proc shows a container's files, and a program that has been deleted or replaced. */
static void search_processes(struct search *search)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(search->provenance->pids) && !search->binary; i++) {
        int pid = search->provenance->pids[i];

        if (pid <= 0 || !provenance_is_running(search->provenance, pid))
            continue;
        path.len = 0;
        buffer_printf(&path, "/proc/%d/root%s", pid, search->path);
        offer_from_process(search, buffer_string(&path));
        path.len = 0;
        buffer_printf(&path, "/proc/%d/exe", pid);
        if (!search->binary)
            offer_from_process(search, buffer_string(&path));
    }
}

struct elf_file *recorded_binary_find(const struct debug_paths *paths, const char *path,
                                      struct slice build_id, const struct provenance *provenance,
                                      struct file_fault *fault)
{
    CLEANUP(buffer_deinit) struct buffer cached = { 0 };
    struct search search = { path, build_id, provenance, provenance_contradicts(provenance, path) };
    bool is_vdso = !strcmp(path, "[vdso]");
    elf_file_vector builds = { 0 };

    if (search.is_other_file_at_path && provenance->has_late_build_id)
        drop_id_of_other_file(&search);
    debug_search_builds(paths, path, &builds);
    vector_for_each (build, &builds) {
        if (is_plausible(&search, *build))
            offer(&search, *build);
        else
            elf_file_close(*build);
    }
    vector_deinit(&builds);
    if (!search.binary && search.build_id.len)
        offer(&search,
              elf_file_open(debug_search_cached(paths, search.build_id, is_vdso ? "vdso" : "elf", &cached)));
    if (!search.binary && is_vdso && (search.build_id.len || provenance->origin != ORIGIN_ELSEWHERE))
        offer(&search, elf_file_of_own_vdso());
    if (!search.binary && !paths->symfs && path[0] == '/')
        search_processes(&search);
    if (!search.binary && !search.debug_file && search.build_id.len)
        offer(&search, debug_search_by_build_id(paths, path, search.build_id, fault));
    if (!search.binary && !search.debug_file && search.is_other_file_at_path)
        file_fault_set(fault, FAULT_OTHER_FILE, path);
    if (!search.binary)
        return search.debug_file;
    elf_file_close(search.debug_file);
    return search.binary;
}
