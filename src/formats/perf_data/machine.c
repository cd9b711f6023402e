#include "formats/perf_data/machine.h"

#include <sys/utsname.h>

#include "base/hash.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define RECORD_KSYMBOL 17

void machine_deinit(struct machine *machine)
{
    vector_for_each (task, &machine->tasks)
        address_space_release(task->space);
    vector_for_each (entry, &machine->images) {
        image_deinit(entry->image);
        free(entry->image);
    }
    address_space_release(machine->kernel_space);
    vector_deinit(&machine->tasks);
    vector_deinit(&machine->images);
    id_map_deinit(&machine->task_indexes);
    id_map_deinit(&machine->image_indexes);
}

struct machine_task *machine_task(struct machine *machine, int32_t id)
{
    uint32_t index =
        id_map_intern(&machine->task_indexes, (uint32_t)id, (uint32_t)machine->tasks.len + 1) - 1;

    if (index >= machine->tasks.len)
        vector_push(&machine->tasks,
                    id ? (struct machine_task){ 0 } : (struct machine_task){ "swapper", true });
    return &machine->tasks.items[index];
}

static bool is_this_machine(const struct metadata *metadata)
{
    struct utsname own;

    return !metadata->release || (!uname(&own) && !strcmp(own.release, metadata->release));
}

/* `is_new` says that no worker can have seen the image yet. */
static struct mapping find_image(struct machine *machine, enum image_kind kind, struct slice path,
                                 struct slice build_id, bool *is_new)
{
    /* Workers' caches outlive a recording, so a number is never used again. */
    static atomic_uint images_made;
    uint64_t key = hash_slice(path) + hash_slice(build_id);
    uint32_t index;

    while ((index = id_map_get(&machine->image_indexes, key))) {
        struct mapping known = machine->images.items[index - 1];

        if (slice_is(path, known.image->path) &&
            (!build_id.len || slice_equal(build_id, known.image->build_id)))
            return known;
        key++;
    }

    struct image *image = memory_new(struct image);
    image_init(image, kind, arena_copy(&machine->metadata->strings, path).data, machine->paths);
    image->build_id = build_id.len ? arena_copy(&machine->metadata->strings, build_id)
                                   : metadata_build_id(machine->metadata, path);
    image->recorded_at = machine->recorded_at;
    image->is_of_this_machine = is_this_machine(machine->metadata);
    vector_push(&machine->images, (struct mapping){ .number = ++images_made, .image = image });
    id_map_intern(&machine->image_indexes, key, (uint32_t)machine->images.len);
    *is_new = true;
    return *vector_last(&machine->images);
}

static bool is_anonymous(struct slice path)
{
    return slice_is(path, "//anon") || slice_starts_with(path, "/dev/zero") ||
           slice_starts_with(path, "/anon_hugepage") || slice_is(path, "[heap]") ||
           slice_starts_with(path, "[stack") || slice_starts_with(path, "/SYSV");
}

static struct mapping map_kernel(struct machine *machine, struct slice path, struct slice build_id,
                                 uint64_t anchor_address)
{
    bool is_core = slice_cut_prefix(&path, KERNEL_NAME), is_new = false;
    struct mapping kernel =
        is_core || !machine->images.len || machine->images.items[0].image->kind != IMAGE_KERNEL
            ? find_image(machine, IMAGE_KERNEL, SLICE(KERNEL_NAME), is_core ? build_id : SLICE(""), &is_new)
            : machine->images.items[0];

    if (is_core && is_new) {
        kernel.image->anchor = arena_copy(&machine->metadata->strings, path).data;
        kernel.image->anchor_address = anchor_address;
    }
    if (is_core || slice_starts_with(path, "__entry_SYSCALL"))
        return kernel;
    is_new = false;

    struct mapping module = find_image(machine, IMAGE_KERNEL_MODULE, path, build_id, &is_new);
    if (is_new)
        module.image->kernel = kernel.image;
    return module;
}

static void apply_mmap(struct machine *machine, struct slice record)
{
    CLEANUP(buffer_deinit) struct buffer jit_map = { 0 };
    bool is_long = record_type(record) == PERF_RECORD_MMAP2, is_new = false;
    bool is_kernel = (record_misc(record) & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    struct slice path = string_at(record, is_long ? 72 : 40), build_id = SLICE("");
    uint64_t start = number_at(record, 16, 8), end = start + number_at(record, 24, 8),
             offset = number_at(record, 32, 8);
    int32_t pid = (int32_t)number_at(record, 8, 4);
    struct mapping mapping;

    if (!path.len || record_misc(record) & PERF_RECORD_MISC_MMAP_DATA)
        return;
    if (is_long && record_misc(record) & MISC_HAS_BUILD_ID)
        build_id = slice_head(slice_skip(record, 44), MIN_OF(number_at(record, 40, 1), 20));
    if (is_kernel) {
        mapping = map_kernel(machine, path, build_id, offset);
    } else if (is_anonymous(path)) {
        buffer_printf(&jit_map, "/tmp/perf-%d.map", pid);
        mapping = find_image(machine, IMAGE_JIT, buffer_slice(&jit_map), SLICE(""), &is_new);
    } else {
        mapping = find_image(machine, IMAGE_FILE, path, build_id, &is_new);
        mapping.bias = start - (slice_is(path, "[vdso]") ? 0 : offset);
    }
    mapping.start = start;
    /* The kernel's start-up code lies beyond its recorded end. Modules come later, and cut their ranges out.
     */
    mapping.end = end > start && !slice_starts_with(path, KERNEL_NAME) ? end : UINT64_MAX;
    if (mapping.start < mapping.end)
        address_space_add(is_kernel ? &machine->kernel_space : &machine_task(machine, pid)->space, mapping);
}

static void apply_ksymbol(struct machine *machine, struct slice record)
{
    uint64_t start = number_at(record, 8, 8), end = start + number_at(record, 16, 4);
    bool is_new = false;

    /* The address stands in for a build id, as two programs may have one name. */
    if (end <= start || number_at(record, 22, 2) & 1 || !string_at(record, 24).len)
        return;

    struct mapping mapping = find_image(machine, IMAGE_GENERATED, string_at(record, 24),
                                        slice_head(slice_skip(record, 8), 8), &is_new);
    if (is_new)
        mapping.image->anchor_address = start;
    mapping.start = start;
    mapping.end = end;
    address_space_add(&machine->kernel_space, mapping);
}

static void apply_fork(struct machine *machine, struct slice record)
{
    int32_t pid = (int32_t)number_at(record, 8, 4), parent_pid = (int32_t)number_at(record, 12, 4);
    struct machine_task parent = *machine_task(machine, (int32_t)number_at(record, 20, 4));
    struct machine_task *child = machine_task(machine, (int32_t)number_at(record, 16, 4));

    memcpy(child->comm, parent.comm, sizeof(parent.comm));
    child->has_comm = parent.has_comm && number_at(record, 20, 4);
    if (pid == parent_pid || pid != (int32_t)number_at(record, 16, 4))
        return;

    /* For a process that was already running, perf lists the maps next. */
    bool inherits = !(record_misc(record) & PERF_RECORD_MISC_COMM_EXEC);
    struct address_space *space =
        inherits ? address_space_hold(machine_task(machine, parent_pid)->space) : NULL;
    address_space_release(machine_task(machine, pid)->space);
    machine_task(machine, pid)->space = space;
}

void machine_apply(struct machine *machine, struct slice record)
{
    uint32_t type = record_type(record);

    if (type == PERF_RECORD_COMM) {
        struct machine_task *task = machine_task(machine, (int32_t)number_at(record, 12, 4));
        struct slice comm = slice_skip(record, MIN_OF(record.len, 16));

        memset(task->comm, 0, sizeof(task->comm));
        memcpy(task->comm, comm.data, MIN_OF(comm.len, sizeof(task->comm) - 1));
        task->has_comm = true;
    } else if (type == PERF_RECORD_FORK) {
        apply_fork(machine, record);
    } else if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) {
        apply_mmap(machine, record);
    } else if (type == RECORD_KSYMBOL) {
        apply_ksymbol(machine, record);
    }
}
