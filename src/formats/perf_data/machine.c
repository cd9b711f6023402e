#include "formats/perf_data/machine.h"

#include <sys/sysmacros.h>

#include "base/hash.h"
#include "formats/perf/perf_event_name.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define RECORD_KSYMBOL 17
/* A process is still sampled while the kernel takes it apart. So its maps are only dropped once so many
 * others have exited too, and so many nanoseconds have passed. */
#define EXITS_KEPT 1000
#define EXIT_GRACE UINT64_C(5000000000)

void machine_deinit(struct machine *machine)
{
    vector_for_each (task, &machine->tasks)
        address_space_release(task->space);
    vector_for_each (entry, &machine->images) {
        image_deinit(entry->mapping.image);
        free(entry->mapping.image);
    }
    address_space_release(machine->kernel_space);
    vector_deinit(&machine->tasks);
    vector_deinit(&machine->images);
    vector_deinit(&machine->exits);
    id_map_deinit(&machine->task_indexes);
    id_map_deinit(&machine->image_indexes);
}

struct machine_task *machine_find_task(struct machine *machine, int32_t id)
{
    uint32_t index =
        id_map_intern(&machine->task_indexes, (uint32_t)id, (uint32_t)machine->tasks.len + 1) - 1;

    if (index >= machine->tasks.len)
        vector_push(&machine->tasks,
                    id ? (struct machine_task){ .id = id } : (struct machine_task){ "swapper", true });
    machine->recent_tasks[(uint32_t)id % RECENT_TASKS] = index;
    return &machine->tasks.items[index];
}

/* `identity` is a build id, or whatever else tells the image from others at its path. `is_new` says that no
 * worker can have seen the image yet. Returns its index. */
static size_t intern_image(struct machine *machine, enum image_kind kind, struct slice path,
                           struct slice identity, bool *is_new)
{
    /* Workers' caches outlive a recording, so a number is never used again. */
    static atomic_uint images_made;
    struct metadata *metadata = machine->metadata;
    uint64_t key = hash_slice(path) + hash_slice(identity);

    *is_new = false;
    for (uint32_t index; (index = id_map_get(&machine->image_indexes, key)); key++) {
        const struct known_image *known = &machine->images.items[index - 1];

        if (known->mapping.image->kind == kind && slice_is(path, known->mapping.image->path) &&
            slice_equal(identity, known->identity))
            return index - 1;
    }

    struct image *image = memory_new(struct image);
    image_init(image, kind, arena_copy(&metadata->strings, path).data, machine->paths);
    image->build_id = metadata_build_id(metadata, path);
    image->provenance.has_late_build_id = true;
    image->provenance.recorded_at = machine->recorded_at;
    image->provenance.origin = provenance_origin(metadata->host, metadata->release);
    vector_push(&machine->images, (struct known_image){ { .number = ++images_made, .image = image },
                                                        arena_copy(&metadata->strings, identity) });
    id_map_intern(&machine->image_indexes, key, (uint32_t)machine->images.len);
    *is_new = true;
    return machine->images.len - 1;
}

static struct mapping find_image(struct machine *machine, enum image_kind kind, struct slice path,
                                 struct slice identity, bool *is_new)
{
    size_t index = intern_image(machine, kind, path, identity, is_new);

    return machine->images.items[index].mapping;
}

/* An MMAP or MMAP2 record. */
struct map_record {
    int32_t pid;
    uint64_t start, len, offset;
    struct slice path;
    struct slice build_id,
        inode; /* it has one or neither. `inode` is the bytes of the device and the inode */
};

static struct map_record decode_map(struct slice record)
{
    bool is_long = record_type(record) == PERF_RECORD_MMAP2;
    struct map_record map = { (int32_t)number_at(record, 8, 4),
                              number_at(record, 16, 8),
                              number_at(record, 24, 8),
                              number_at(record, 32, 8),
                              string_at(record, is_long ? 72 : 40),
                              SLICE(""),
                              SLICE("") };

    if (is_long && map.path.len && record_misc(record) & MISC_HAS_BUILD_ID)
        map.build_id = slice_head(slice_skip(record, 44), MIN_OF(number_at(record, 40, 1), 20));
    else if (is_long && map.path.len)
        map.inode = slice_head(slice_skip(record, 40), 16);
    return map;
}

/* Tells a new image what its first mapping shows. */
static void describe_image(struct machine *machine, struct image *image, const struct map_record *map)
{
    if (map->build_id.len) {
        image->build_id = arena_copy(&machine->metadata->strings, map->build_id);
        image->provenance.has_late_build_id = false;
    }
    image->provenance.device = makedev(number_at(map->inode, 0, 4), number_at(map->inode, 4, 4));
    image->provenance.inode = number_at(map->inode, 8, 8);
    image->provenance.pids[0] = map->pid;
    image->mapped_start = image->kind != IMAGE_FILE       ? map->start
                          : slice_is(map->path, "[vdso]") ? 0
                                                          : map->offset;
    image->mapped_len = map->len;
}

static struct mapping map_image(struct machine *machine, enum image_kind kind, const struct map_record *map,
                                bool *is_new)
{
    struct mapping mapping =
        find_image(machine, kind, map->path,
                   map->build_id.len || kind != IMAGE_FILE ? map->build_id : map->inode, is_new);

    if (*is_new)
        describe_image(machine, mapping.image, map);
    else if (map->pid != mapping.image->provenance.pids[0])
        mapping.image->provenance.pids[1] = map->pid;
    return mapping;
}

static bool is_anonymous(struct slice path)
{
    return slice_is(path, "//anon") || slice_starts_with(path, "/dev/zero") ||
           slice_starts_with(path, "/anon_hugepage") || slice_is(path, "[heap]") ||
           slice_starts_with(path, "[stack") || slice_starts_with(path, "/SYSV");
}

static struct mapping map_kernel(struct machine *machine, struct map_record map)
{
    struct slice anchor = map.path;
    bool is_core = slice_cut_prefix(&anchor, KERNEL_NAME), is_new = false;
    struct mapping kernel;

    if (is_core) {
        map.path = SLICE(KERNEL_NAME);
        kernel = map_image(machine, IMAGE_KERNEL, &map, &is_new);
    } else if (machine->images.len && machine->images.items[0].mapping.image->kind == IMAGE_KERNEL) {
        kernel = machine->images.items[0].mapping;
    } else {
        kernel = find_image(machine, IMAGE_KERNEL, SLICE(KERNEL_NAME), SLICE(""), &is_new);
    }
    if (is_core && is_new) {
        kernel.image->anchor = arena_copy(&machine->metadata->strings, anchor).data;
        kernel.image->anchor_address = map.offset;
    }
    if (is_core || slice_starts_with(map.path, "__entry_SYSCALL"))
        return kernel;

    struct mapping module = map_image(machine, IMAGE_KERNEL_MODULE, &map, &is_new);
    if (is_new)
        module.image->kernel = kernel.image;
    return module;
}

static struct mapping map_anonymous(struct machine *machine, int32_t pid)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    bool is_new;

    buffer_printf(&path, "/tmp/perf-%d.map", pid);
    return map_image(machine, IMAGE_JIT,
                     &(struct map_record){ pid, .path = buffer_slice(&path), SLICE(""), SLICE("") }, &is_new);
}

static uint64_t time_of(const struct machine *machine, struct slice record)
{
    const struct attr *attr = metadata_attr_of(machine->metadata, record);
    struct record_fields fields;

    return attr && record_decode(attr, record, &fields) ? fields.time : 0;
}

/* The number in its name is the pid that the process has in its own namespace, so it may be any. */
static bool is_jit_dump(struct slice path)
{
    struct slice name = slice_base_name(path);

    return slice_cut_prefix(&name, "jit-") && slice_cut_suffix(&name, ".dump") && slice_all(name, is_digit);
}

/* A JIT maps its dump as code only so that the recording has the path. */
static void open_jit_dump(struct machine *machine, const struct map_record *map, struct slice record)
{
    const struct attr *attr = metadata_attr_of(machine->metadata, record);
    bool is_new;
    size_t index = intern_image(machine, IMAGE_JIT_DUMP, map->path,
                                (struct slice){ (const char *)&map->pid, sizeof(map->pid) }, &is_new);
    struct image *image = machine->images.items[index].mapping.image;

    if (is_new) {
        describe_image(machine, image, map);
        image->dump =
            jit_dump_open(machine->paths, image->path, &image->provenance, time_of(machine, record),
                          attr && attr->has_monotonic_clock && attr->sample_type & PERF_SAMPLE_TIME);
    }
    map_anonymous(machine, map->pid).image->dump = image->dump;
    machine_task(machine, map->pid)->dump = (uint32_t)index + 1;
    machine->has_jit_dumps = true;
}

void machine_follow_jit(struct machine *machine, int32_t pid, uint64_t time)
{
    struct machine_task *task = machine_task(machine, pid);

    if (!task->dump)
        return;

    struct mapping code = machine->images.items[task->dump - 1].mapping;
    for (const struct jit_event *event; (event = jit_dump_take_event(code.image->dump, time));) {
        code.start = event->start;
        code.end = event->end;
        code.bias = event->start - event->place;
        address_space_add(&task->space, code);
    }
}

static void map_user(struct machine *machine, const struct map_record *map, uint64_t end)
{
    bool is_new, has_no_file = is_anonymous(map->path);
    struct mapping mapping =
        has_no_file ? map_anonymous(machine, map->pid) : map_image(machine, IMAGE_FILE, map, &is_new);
    struct machine_task *task = machine_task(machine, map->pid);

    mapping.start = map->start;
    mapping.end = end;
    mapping.bias = has_no_file ? 0 : map->start - (slice_is(map->path, "[vdso]") ? 0 : map->offset);
    if (task->dump &&
        (has_no_file || slice_starts_with(map->path, "/memfd:") || slice_starts_with(map->path, "[anon:")))
        address_space_add_around_jit_code(&task->space, mapping);
    else
        address_space_add(&task->space, mapping);
}

static void apply_mmap(struct machine *machine, struct slice record)
{
    struct map_record map = decode_map(record);
    uint64_t end = map.start + map.len > map.start ? map.start + map.len : UINT64_MAX;

    if (!map.path.len || record_misc(record) & PERF_RECORD_MISC_MMAP_DATA || map.start == end)
        return;
    if ((record_misc(record) & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
        struct mapping mapping = map_kernel(machine, map);

        mapping.start = map.start;
        /* The kernel's start-up code lies beyond its recorded end. Modules come later, and cut their ranges
         * out. */
        mapping.end = slice_starts_with(map.path, KERNEL_NAME) ? UINT64_MAX : end;
        address_space_add(&machine->kernel_space, mapping);
    } else if (is_jit_dump(map.path)) {
        open_jit_dump(machine, &map, record);
    } else {
        /* Code that was compiled earlier must not cover this mapping later. */
        if (machine->has_jit_dumps)
            machine_follow_jit(machine, map.pid, time_of(machine, record));
        map_user(machine, &map, end);
    }
}

static void apply_ksymbol(struct machine *machine, struct slice record)
{
    uint64_t start = number_at(record, 8, 8), end = start + number_at(record, 16, 4);
    bool is_new = false;

    /* Two programs may have one name, so the address is their identity. */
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

    if (machine->has_jit_dumps)
        machine_follow_jit(machine, parent_pid, number_at(record, 24, 8));
    machine_task(machine, pid)->dump = 0;

    /* For a process that was already running, perf lists the maps next. */
    bool inherits = !(record_misc(record) & PERF_RECORD_MISC_COMM_EXEC);
    struct address_space *space =
        inherits ? address_space_hold(machine_task(machine, parent_pid)->space) : NULL;
    address_space_release(machine_task(machine, pid)->space);
    machine_task(machine, pid)->space = space;
}

void machine_see_thread(struct machine *machine, int32_t pid, int32_t tid)
{
    struct machine_task *thread = machine_task(machine, tid);

    if (thread->life == TASK_RUNNING && thread->pid == pid)
        return;
    thread->life = TASK_RUNNING;
    thread->pid = pid;
    machine_task(machine, pid)->threads++;
}

/* perf record --off-cpu writes the waits of all processes at the very end. */
static bool has_late_samples(const struct metadata *metadata)
{
    vector_for_each (attr, &metadata->attrs) {
        if (perf_event_is_wait(slice_from_string((*attr)->name)))
            return true;
    }
    return false;
}

static void drop_old_maps(struct machine *machine, uint64_t now)
{
    for (; machine->exits.len - machine->exits_done > EXITS_KEPT; machine->exits_done++) {
        struct process_exit oldest = machine->exits.items[machine->exits_done];
        struct machine_task *process = machine_task(machine, oldest.pid);

        if (now < oldest.time + EXIT_GRACE)
            break;
        if (!process->threads && process->exit_time == oldest.time) {
            address_space_release(process->space);
            process->space = NULL;
        }
    }
    if (machine->exits_done > machine->exits.len / 2) {
        machine->exits.len -= machine->exits_done;
        memmove(machine->exits.items, machine->exits.items + machine->exits_done,
                machine->exits.len * sizeof(*machine->exits.items));
        machine->exits_done = 0;
    }
}

static void apply_exit(struct machine *machine, struct slice record)
{
    struct process_exit end = { (int32_t)number_at(record, 8, 4), number_at(record, 24, 8) & INT64_MAX };
    struct machine_task *thread = machine_task(machine, (int32_t)number_at(record, 16, 4));
    bool is_counted = thread->life == TASK_RUNNING && thread->pid == end.pid;

    thread->life = TASK_EXITED;

    struct machine_task *process = machine_task(machine, end.pid);
    process->exit_time = end.time;
    if (!is_counted || --process->threads || has_late_samples(machine->metadata))
        return;
    vector_push(&machine->exits, end);
    drop_old_maps(machine, end.time);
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
        machine_see_thread(machine, (int32_t)number_at(record, 8, 4), (int32_t)number_at(record, 12, 4));
    } else if (type == PERF_RECORD_FORK) {
        apply_fork(machine, record);
        machine_see_thread(machine, (int32_t)number_at(record, 8, 4), (int32_t)number_at(record, 16, 4));
    } else if (type == PERF_RECORD_EXIT) {
        apply_exit(machine, record);
    } else if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) {
        apply_mmap(machine, record);
    } else if (type == RECORD_KSYMBOL) {
        apply_ksymbol(machine, record);
    }
}
