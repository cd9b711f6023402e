/* The JVM calls a thread RUNNABLE while it waits in native code. These tell such waits by their names. */
#pragma once

#include "base/slice.h"

/* Both take a class and method, as in `sun.nio.ch.Net.poll`. */

/* Whether a thread that has this frame anywhere waits. */
bool jstack_is_known_wait(struct slice method);

/* Whether a native method of any library is named like a wait. That counts only for a leaf. */
bool jstack_is_named_like_wait(struct slice method);
