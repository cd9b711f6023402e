/* What a recording tells of where a mapped file came from, and how that compares with this machine's files
 * and processes. Zero knows nothing, and contradicts no file. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>
#include <time.h>

#include "base/buffer.h"

enum origin {
    ORIGIN_UNKNOWN, /* as when perf was killed before it wrote the header */
    ORIGIN_THIS_MACHINE,
    ORIGIN_SAME_RELEASE, /* another host name, and the same release of the kernel */
    ORIGIN_ELSEWHERE,
};

struct provenance {
    enum origin origin;
    struct timespec recorded_at; /* when the recording was last written; zero if not known */
    dev_t device;
    uint64_t inode; /* 0 if not known */
    /* The build id is not the kernel's: perf read it afterwards, from whatever then lay at the path. */
    bool has_late_build_id;
    /* The first and the latest process that mapped the file. The latest changes while workers read it. */
    atomic_int pids[2];
};

/* Of a recording with this host name and release, which may be NULL. */
enum origin provenance_origin(const char *host, const char *release);

/* Whether the file at `path` has the recorded device and inode. */
bool provenance_matches(const struct provenance *provenance, const char *path);

/* Whether the file at `path` lay on the recording machine at the time, and is not the one that was mapped. A
 * file that was made later may be a copy, so its inode says nothing. */
bool provenance_contradicts(const struct provenance *provenance, const char *path);

/* Whether the file at `path` was modified after the recording. */
bool provenance_predates(const struct provenance *provenance, const char *path);

/* Whether the recorded process with this pid still runs here, as opposed to a later one. */
bool provenance_is_running(const struct provenance *provenance, int pid);

/* The pid that a running process has in its own namespace; or `pid`. */
int provenance_inner_pid(int pid);
