#include "symbols/jit_dump.h"

#include <pthread.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/descriptor.h"
#include "base/id_map.h"
#include "base/threshold.h"
#include "symbols/shortage.h"

#define MAGIC 0x4a695444
#define HEADER_LEN 40
#define FLAG_CPU_TIMESTAMPS 1
#define RECORD_HEADER_LEN 16
#define READ_LEN THRESHOLD(MIB, 64)
#define SECOND UINT64_C(1000000000)

/* V8 adds the size of an ELF header to the address of each line, to make up for a fault that perf inject once
 * had. Its dumps have this number in the header's padding. */
#define V8_PADDING 0xdeadbeef
#define V8_LINE_SHIFT 64
/* The V8 of Node 20 frees a script's name before it writes it, so the start of the name is malloc's pointers.
 */
#define V8_SPOILT_LEN 16
#define V8_CODE_MAX (16 * MIB)

enum record_type {
    CODE_LOAD,
    CODE_MOVE,
    CODE_LINES,
};

struct jit_line {
    uint32_t offset, line;
    struct slice file; /* ends in a NUL; empty if not known */
};

struct jit_function {
    const char *name;
    size_t first_line, line_count;
};

struct jit_dump {
    /* Only for the thread that reads. */
    char *path;
    uint64_t read_len, next_look; /* the time at which to see whether the file has grown */
    bool may_grow, is_v8;
    VECTOR(struct jit_event) events;
    size_t events_taken;
    struct id_map function_indexes; /* by the JIT's own number, plus 1 */
    uint64_t lines_address;         /* of the code that the next lines are for */
    size_t next_lines;

    atomic_bool is_in_use;

    pthread_mutex_t lock; /* guards the rest */
    VECTOR(struct jit_function) functions;
    VECTOR(struct jit_line) lines;
    uint32_t line_shift;
    struct arena names;
    struct file_fault fault;
};

static struct slice take_string(struct bytes *bytes)
{
    const char *end = slice_find_byte(bytes->rest, '\0');

    return string_at(bytes_take(bytes, end ? (size_t)(end - bytes->rest.data) + 1 : UINT64_MAX, 1), 0);
}

/* A spoilt name holds NULs, so it ends at the NUL before the next line's address, or with the record. */
static struct slice take_v8_file(struct bytes *bytes, uint64_t code_address, bool is_last)
{
    struct slice name = bytes->rest;

    if (is_last) {
        while (name.len && !slice_last(name))
            name.len--;
    } else {
        for (name.len = 0; name.len < bytes->rest.len; name.len++) {
            if (!name.data[name.len] && number_at(bytes->rest, name.len + 1, 8) - code_address < V8_CODE_MAX)
                break;
        }
    }
    bytes_take(bytes, name.len + 1, 1);
    return name;
}

static bool is_printable(char c)
{
    return (unsigned char)c >= ' ';
}

/* A function's name ends in ` SCRIPT:LINE:COLUMN`. That is the file if it agrees with what is left of
 * `spoilt`. */
static struct slice restore_v8_file(struct slice spoilt, struct slice function)
{
    size_t lost = MIN_OF(spoilt.len, V8_SPOILT_LEN);

    for (int i = 0; i < 2; i++) {
        slice_take_last_while(&function, is_digit);
        slice_cut_suffix(&function, ":");
    }
    if (function.len <= spoilt.len)
        return SLICE("");

    struct slice script = slice_skip(function, function.len - spoilt.len);
    return script.data[-1] == ' ' && slice_equal(slice_skip(script, lost), slice_skip(spoilt, lost))
               ? script
               : SLICE("");
}

static void mend_files(struct jit_dump *dump, struct slice function)
{
    struct slice copy = SLICE("");

    for (size_t i = dump->next_lines; i < dump->lines.len; i++) {
        struct slice *file = &dump->lines.items[i].file;

        if (slice_all(*file, is_printable))
            continue;

        struct slice restored = restore_v8_file(*file, function);
        if (!slice_equal(restored, copy))
            copy = arena_copy(&dump->names, restored);
        *file = copy;
    }
}

/* Lines come before the function that they belong to. */
static bool read_lines(struct jit_dump *dump, struct bytes body)
{
    struct slice file = SLICE("");

    dump->lines.len = dump->next_lines;
    dump->lines_address = bytes_number(&body, 8);
    for (uint64_t count = bytes_number(&body, 8); count && !body.is_short; count--) {
        uint64_t offset = bytes_number(&body, 8) - dump->lines_address, line = bytes_number(&body, 4);

        bytes_take(&body, 1, 4); /* the column */

        struct slice name =
            dump->is_v8 ? take_v8_file(&body, dump->lines_address, count == 1) : take_string(&body);
        /* The byte 0xff stands for the previous name. */
        if (!slice_is(name, "\xff") && !slice_equal(name, file))
            file = arena_copy(&dump->names, name);
        /* A line this early shows a V8 that does not shift them. */
        if (offset < dump->line_shift && !body.is_short)
            dump->line_shift = 0;
        if (offset <= UINT32_MAX)
            vector_push(&dump->lines,
                        (struct jit_line){ (uint32_t)offset, line <= INT32_MAX ? (uint32_t)line : 0, file });
    }
    return !body.is_short;
}

static bool add_event(struct jit_dump *dump, uint64_t time, uint64_t start, uint64_t size, size_t function)
{
    if (size > UINT32_MAX || start + size < start)
        return false;
    if (size)
        vector_push(&dump->events, (struct jit_event){ time, start, start + size, (uint64_t)function << 32 });
    return true;
}

static bool read_load(struct jit_dump *dump, uint64_t time, struct bytes body)
{
    struct slice fields = bytes_take(&body, 40, 1), name = take_string(&body);
    uint64_t start = number_at(fields, 16, 8), size = number_at(fields, 24, 8);

    /* The code itself comes last. */
    if (body.is_short || size > body.rest.len || !add_event(dump, time, start, size, dump->functions.len))
        return false;
    if (start != dump->lines_address)
        dump->lines.len = dump->next_lines;
    mend_files(dump, name);
    vector_push(&dump->functions,
                (struct jit_function){ arena_copy(&dump->names, name).data, dump->next_lines,
                                       dump->lines.len - dump->next_lines });
    dump->next_lines = dump->lines.len;
    id_map_intern(&dump->function_indexes, number_at(fields, 32, 8), (uint32_t)dump->functions.len);
    return true;
}

static bool read_move(struct jit_dump *dump, uint64_t time, struct slice body)
{
    uint32_t index = id_map_get(&dump->function_indexes, number_at(body, 40, 8));

    return body.len >= 48 && index &&
           add_event(dump, time, number_at(body, 24, 8), number_at(body, 32, 8), index - 1);
}

static bool read_record(struct jit_dump *dump, struct slice record)
{
    struct bytes body = { slice_skip(record, RECORD_HEADER_LEN) };
    uint64_t time = number_at(record, 8, 8);

    switch (number_at(record, 0, 4)) {
    case CODE_LOAD:
        return read_load(dump, time, body);
    case CODE_MOVE:
        return read_move(dump, time, body.rest);
    case CODE_LINES:
        return read_lines(dump, body);
    default:
        return true;
    }
}

static void fail(struct jit_dump *dump, enum file_fault_kind kind)
{
    file_fault_set(&dump->fault, kind, dump->path);
    dump->may_grow = false;
}

static bool read_header(struct jit_dump *dump, struct slice header)
{
    if (number_at(header, 0, 4) != MAGIC)
        return false;
    if (number_at(header, 32, 8) & FLAG_CPU_TIMESTAMPS)
        fail(dump, FAULT_DUMP_CLOCK);
    dump->is_v8 = number_at(header, 16, 4) == V8_PADDING;
    dump->line_shift = dump->is_v8 ? V8_LINE_SHIFT : 0;
    return true;
}

/* Reads the whole records that `text` starts with. Returns the length of the next one, as far as is known. */
static uint64_t read_records(struct jit_dump *dump, struct slice text)
{
    while (!dump->fault.kind) {
        bool is_header = !dump->read_len;
        uint64_t least = is_header ? HEADER_LEN : RECORD_HEADER_LEN,
                 len = number_at(text, is_header ? 8 : 4, 4);

        if (text.len < least || text.len < len)
            return text.len < least ? least : len;
        if (len < least || !(is_header ? read_header : read_record)(dump, slice_head(text, len)))
            fail(dump, FAULT_DAMAGED_DUMP);
        dump->read_len += len;
        text = slice_skip(text, len);
    }
    return 0;
}

static int compare_events(const void *left, const void *right)
{
    const struct jit_event *a = left, *b = right;

    return a->time != b->time ? ORDER_OF(a->time, b->time) : ORDER_OF(a->place, b->place);
}

/* Reads what the file has gained. The caller has taken all events so far. */
static void read_file(struct jit_dump *dump)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    CLEANUP(descriptor_close) int fd = shortage_open_regular(dump->path);
    struct stat status;
    uint64_t size = fd < 0 || fstat(fd, &status) ? 0 : (uint64_t)status.st_size;

    pthread_mutex_lock(&dump->lock);
    dump->events.len = dump->events_taken = 0;
    for (uint64_t needed = 1; needed && dump->read_len + needed <= size;) {
        size_t len = MIN_OF(MAX_OF(needed, READ_LEN), size - dump->read_len);

        if (descriptor_read_at(fd, dump->read_len, buffer_reserve(&text, len), len) != (ssize_t)len)
            break;
        needed = read_records(dump, (struct slice){ text.data, len });
    }
    shortage_check(dump->path);
    /* A process that still runs may be in the middle of a record. */
    if (!dump->may_grow && (dump->read_len < size || !size))
        fail(dump, FAULT_DAMAGED_DUMP);
    pthread_mutex_unlock(&dump->lock);
    vector_sort(&dump->events, compare_events);
}

/* Sets the path to that of the first file that may be the recorded one. */
static bool find_file(struct jit_dump *dump, const struct debug_paths *paths,
                      const struct provenance *provenance)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    int pid = provenance->pids[0];

    dump->may_grow = !paths->symfs && provenance_is_running(provenance, pid);
    if (paths->symfs)
        path_list_add(&list, "%s/%s", paths->symfs, dump->path);
    else if (!provenance_contradicts(provenance, dump->path))
        path_list_add(&list, "%s", dump->path);
    if (dump->may_grow)
        path_list_add(&list, "/proc/%d/root%s", pid, dump->path);
    vector_for_each (dir, &paths->debug_dirs)
        path_list_add(&list, "%s/%s", *dir, slice_base_name(slice_from_string(dump->path)).data);
    for (struct slice rest = buffer_slice(&list); rest.len;) {
        struct slice path = slice_take_until(&rest, '\0');
        CLEANUP(descriptor_close) int fd = shortage_open_regular(path.data);

        shortage_check(path.data);
        if (fd >= 0) {
            free(dump->path);
            dump->path = memory_copy_string(path);
            return true;
        }
    }
    return false;
}

struct jit_dump *jit_dump_open(const struct debug_paths *paths, const char *path,
                               const struct provenance *provenance, uint64_t mapped_at,
                               bool has_monotonic_clock)
{
    struct jit_dump *dump = memory_new(struct jit_dump);

    pthread_mutex_init(&dump->lock, NULL);
    dump->path = memory_copy_string(slice_from_string(path));
    if (!has_monotonic_clock)
        fail(dump, FAULT_DUMP_CLOCK);
    else if (!find_file(dump, paths, provenance))
        fail(dump, FAULT_NO_DUMP);
    else
        read_file(dump);
    /* A container's dump has the same name in every run, but an earlier one ends before this one began. */
    if (dump->events.len && mapped_at > SECOND && vector_last(&dump->events)->time < mapped_at - SECOND) {
        dump->events.len = 0;
        fail(dump, FAULT_NO_DUMP);
    }
    return dump;
}

void jit_dump_destroy(struct jit_dump *dump)
{
    if (!dump)
        return;
    vector_deinit(&dump->events);
    vector_deinit(&dump->functions);
    vector_deinit(&dump->lines);
    id_map_deinit(&dump->function_indexes);
    arena_deinit(&dump->names);
    file_fault_deinit(&dump->fault);
    pthread_mutex_destroy(&dump->lock);
    free(dump->path);
    free(dump);
}

const struct jit_event *jit_dump_take_event(struct jit_dump *dump, uint64_t time)
{
    if (dump->events_taken == dump->events.len && dump->may_grow && time >= dump->next_look) {
        dump->next_look = time + SECOND / 100;
        read_file(dump);
    }
    if (dump->events_taken == dump->events.len || dump->events.items[dump->events_taken].time > time)
        return NULL;
    dump->is_in_use = true;
    return &dump->events.items[dump->events_taken++];
}

bool jit_dump_is_in_use(const struct jit_dump *dump)
{
    return dump->is_in_use;
}

struct jit_answer jit_dump_find(struct jit_dump *dump, uint64_t place, bool is_return_address)
{
    const struct jit_line *best = NULL;

    pthread_mutex_lock(&dump->lock);

    const struct jit_function *function = &dump->functions.items[place >> 32];
    struct jit_answer answer = { function->name, .offset = (uint32_t)place };
    uint64_t offset = (uint64_t)answer.offset + dump->line_shift - (is_return_address && answer.offset);
    for (size_t i = 0; i < function->line_count; i++) {
        const struct jit_line *line = &dump->lines.items[function->first_line + i];

        if (line->offset <= offset && (!best || line->offset >= best->offset))
            best = line;
    }
    if (best && best->line && best->file.len) {
        answer.file = best->file.data;
        answer.line = best->line;
    }
    pthread_mutex_unlock(&dump->lock);
    return answer;
}

void jit_dump_note_fault(struct jit_dump *dump, bool lacks_name, struct name_table *names,
                         struct outcome *outcome)
{
    pthread_mutex_lock(&dump->lock);
    if (lacks_name || dump->fault.kind == FAULT_DAMAGED_DUMP)
        file_fault_note(&dump->fault, names, outcome);
    pthread_mutex_unlock(&dump->lock);
}
