/* Names of Java methods and threads, which are the same for thread dumps and for JFR. */
#pragma once

#include "base/buffer.h"
#include "formats/java_options.h"

/* Appends a class and method, with each package cut to its first letter. */
void java_append_with_short_packages(struct buffer *out, struct slice method);

/* The root frame for a thread of this name. It may lie in `scratch`. */
struct slice java_root_name(struct buffer *scratch, struct slice name, const struct java_options *options);
