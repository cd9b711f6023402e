/* The lines of a thread dump, as the JDK's tools, VisualVM and ThreadInfo print them. */
#pragma once

#include "formats/java_state.h"
#include "profile/sample.h"

#define JSTACK_STATE_LABEL "java.lang.Thread.State: "
#define JSTACK_THREADS_END "JNI global ref"
#define JSTACK_DEADLOCK_STACKS "Java stack information for the threads listed above"

/* The most lines that may stand between two frames of a thread, and between a header that is only a name and
 * its state line. */
#define JSTACK_GAP_LINES 1000
#define JSTACK_LINES_TO_STATE 4

struct jstack_header {
    struct slice name;
    struct slice fields; /* what follows the name */
    bool is_plain;       /* of Thread.dump_to_file, whose frames have no `at` */
};

/* Whether the line is a thread's header by itself. `text` may span the lines of a name. */
bool jstack_header_parse(struct jstack_header *header, struct slice text);

/* Whether its fields are more than a log message might have by chance. */
bool jstack_header_is_evident(const struct jstack_header *header);

/* Whether a name starts here, whatever follows it. */
bool jstack_opens_name(struct slice line);

/* Reads the line as a header without checking its fields, for use where a state line follows. */
bool jstack_header_assume(struct jstack_header *header, struct slice line);

enum java_state jstack_header_state(const struct jstack_header *header);

/* The operating system's id of the thread, or ID_UNKNOWN. */
int32_t jstack_header_tid(const struct jstack_header *header);

/* Fills in what --weight=time needs, if the header has a `cpu=`. That includes the JVM's number for the
 * thread, since the system may use a tid again. */
void jstack_header_read_cpu_time(const struct jstack_header *header, struct sample *sample);

/* The following take a line without its indentation. */

bool jstack_parse_state(struct slice line, enum java_state *state);

/* Sets `frame` to the line less its `at` or `-`. */
bool jstack_parse_frame(struct slice line, bool is_plain, struct slice *frame);

/* Whether the text reads `a.B.method(`, so that an `at` before it is not one of a sentence. */
bool jstack_is_evident_call(struct slice text);

/* As in `(A.java:12)`, `(Native Method)` or `(Unknown Source)`. */
bool jstack_ends_in_location(struct slice text);

/* Whether the line names an exception, whose frames look like a thread's. */
bool jstack_starts_exception(struct slice line);

/* Locks, compiler tasks and other lines that belong to a thread and add nothing. */
bool jstack_is_detail(struct slice line);
