/* Tells the lines of a thread dump behind the prefix that a log has given them. */
#pragma once

#include "formats/log/log_stretch.h"

extern const struct log_dialect jstack_log_dialect;

/* A quick test of whether the line could be part of a dump. Most lines of a log fail it. */
bool jstack_log_may_start(struct slice line);

/* Finds a thread's header anywhere in the line, and returns its start or NULL. */
const char *jstack_log_find_header(struct slice line);

/* The same for a frame or a state line. */
const char *jstack_log_find_body(struct slice line);
