/* The lines that tracers print. Unless said otherwise, a line comes without its indentation. */
#pragma once

#include "formats/collector.h"
#include "formats/stacks/stacks_layout.h"

/* Takes `@name[` off the first line of an entry in a map of bpftrace, and returns `@name`; else nothing. */
struct slice bpftrace_take_map(struct slice *line);
/* Takes `]: VALUE` off its last line. */
bool bpftrace_cut_value(struct slice *line, struct slice *value);

/* bcc's `-    comm (pid)`, or stackcount's `comm [pid]`. */
bool bcc_parse_task(struct slice line, struct slice *comm, int32_t *id);

/* module`function, or an address. */
bool dtrace_is_evident_frame(struct slice line);

/* The headings and messages that the tracers print around stacks, and a shell's prompt. */
bool stacks_is_chatter(struct slice line);

/* A frame's id, and the one that it has if it turns out to be the kernel's. */
struct stacks_frame {
    uint32_t as_user, as_kernel;
    uint32_t proves_kernel; /* it and all that it calls are the kernel's */
};

struct stacks_frame stacks_name_frame(struct collector *collector, enum tracer tracer, struct slice line,
                                      struct buffer *scratch);
