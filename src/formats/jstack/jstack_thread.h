/* Whether a thread of a dump counts, and under which names. */
#pragma once

#include "base/buffer.h"
#include "formats/collector.h"
#include "formats/java_state.h"

/* The thread that is being read, and the memory for it. */
struct jstack_thread {
    struct collector *collector;
    struct sample sample;
    struct slice name;
    enum java_state state;
    bool is_stateless;           /* its kind of dump has no states */
    bool lists_virtual_threads;  /* its kind of dump lists them apart from their carriers */
    bool is_truncated;           /* the dump left out its outer frames */
    VECTOR(struct slice) frames; /* leaf first, as in `java.base/java.lang.Thread.run(Thread.java:1583)` */

    struct buffer text;
    id_vector ids;
};

extern const char *const jstack_field_hints[];

void jstack_thread_deinit(struct jstack_thread *thread);

void jstack_thread_start(struct jstack_thread *thread, struct sample sample, struct slice name);
void jstack_thread_count(struct jstack_thread *thread);
