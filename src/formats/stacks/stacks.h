/* Stacks that a tracer has summed up in the kernel: the maps of bpftrace, the tools of bcc and libbpf, and
 * the aggregations of DTrace. */
#pragma once

#include "formats/format.h"

extern const struct format stacks_format;
