/* Tells a file that is not there from one that the system cannot give just now.
 *
 * The search for symbols tries many paths and uses what it finds, and libelf and libdw report a failed
 * system call just as they report missing data. So all work on files in this folder lies between
 * shortage_watch() and shortage_check(), and a caller asks shortage_take() before it trusts the names it got.
 * The state is per thread, like errno. */
#pragma once

#include "base/error.h"

/* Clears errno, so that the next check sees only what fails from now on. */
void shortage_watch(void);

/* Records that the work on `path` lacked descriptors or met an I/O error, if it did; a lack of memory ends
 * the program. Call it before anything else can change errno. It includes shortage_watch(). */
void shortage_check(const char *path);

/* Opens a path that comes from the input, where a device or a FIFO could block or have effects. -1 unless it
 * is a readable regular file. It includes shortage_watch(). */
int shortage_open_regular(const char *path);

/* The first shortage since the last call, as an ERROR_SYSTEM; or NULL. */
struct error *shortage_take(void);
