/* OpenJ9's javacore, a thread dump in which every line starts with a tag. */
#pragma once

#include "formats/jstack/jstack_thread.h"
#include "formats/log/dump_reader.h"

struct javacore {
    struct dump_reader reader; /* first, so that its callbacks find the rest */
    struct jstack_thread *thread;
};

bool javacore_recognise(struct slice head);
size_t javacore_find_boundary(struct slice lines);

/* Parse with dump_reader_parse() on its reader, and release with dump_reader_deinit(). */
void javacore_init(struct javacore *javacore, struct jstack_thread *thread);
