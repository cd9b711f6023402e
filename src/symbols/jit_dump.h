/* A jitdump: the file jit-PID.dump, in which a JIT logs each function that it compiles or moves, with the
 * time and perhaps source lines. perf describes it in Documentation/jitdump-specification.txt.
 *
 * One thread reads the file and takes its events. Any thread may look up a place, or note the fault. */
#pragma once

#include "symbols/debug_search.h"
#include "symbols/provenance.h"

/* From `time` on, a function lies at these addresses. */
struct jit_event {
    uint64_t time, start, end;
    uint64_t place; /* of its first byte. Each function has its own range of places, wherever it lies */
};

/* The strings belong to the dump. */
struct jit_answer {
    const char *name, *file; /* `file` is NULL if there is no line */
    uint32_t offset, line;
};

struct jit_dump;

/* The dump that a process has mapped at `path`, at the time `mapped_at`, which is 0 if not known. A file that
 * is missing or of no use gives a dump with a fault and no events. Destroying NULL does nothing. */
struct jit_dump *jit_dump_open(const struct debug_paths *paths, const char *path,
                               const struct provenance *provenance, uint64_t mapped_at,
                               bool has_monotonic_clock);
void jit_dump_destroy(struct jit_dump *dump);

/* The next event that is no later than `time`, valid until the next call; or NULL. The file of a process that
 * still runs is read further as needed. */
const struct jit_event *jit_dump_take_event(struct jit_dump *dump, uint64_t time);

/* Whether any event has been taken. */
bool jit_dump_is_in_use(const struct jit_dump *dump);

/* `place` lies in the range of an event. A return address gets the line of its call. */
struct jit_answer jit_dump_find(struct jit_dump *dump, uint64_t place, bool is_return_address);

/* Damage is always told, and other faults only if `lacks_name`, since a perf-PID.map may do instead. */
void jit_dump_note_fault(struct jit_dump *dump, bool lacks_name, struct name_table *names,
                         struct outcome *outcome);
