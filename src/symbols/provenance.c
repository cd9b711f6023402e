#include "symbols/provenance.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "symbols/text_file.h"

/* In /proc/PID/stat, after the command's name. */
#define FIELDS_BEFORE_START_TIME 19

enum origin provenance_origin(const char *host, const char *release)
{
    struct utsname own;

    if (!release || uname(&own))
        return ORIGIN_UNKNOWN;
    if (strcmp(own.release, release) != 0)
        return ORIGIN_ELSEWHERE;
    if (!host)
        return ORIGIN_UNKNOWN;
    return strcmp(own.nodename, host) != 0 ? ORIGIN_SAME_RELEASE : ORIGIN_THIS_MACHINE;
}

static bool is_after_recording(const struct provenance *provenance, int64_t seconds, int64_t nanoseconds)
{
    struct timespec end = provenance->recorded_at;

    return end.tv_sec && (seconds != end.tv_sec ? seconds > end.tv_sec : nanoseconds > end.tv_nsec);
}

/* On overlayfs, a mapping may have the inode of the layer below, which stat() does not tell. So this maps
 * the file, and reads what the kernel says of the mapping. */
static bool maps_as_recorded(const struct provenance *provenance, const char *path)
{
    CLEANUP(descriptor_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    CLEANUP(text_file_close) struct text_file maps = { 0 };
    CLEANUP(buffer_deinit) struct buffer wanted = { 0 };
    void *page = fd < 0 ? MAP_FAILED : mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
    bool is_same = false;

    if (page == MAP_FAILED)
        return false;
    buffer_printf(&wanted, " %02x:%02x %" PRIu64 " ", major(provenance->device), minor(provenance->device),
                  provenance->inode);
    if (text_file_open(&maps, "/proc/self/maps")) {
        while (text_file_next(&maps))
            is_same |= strtoull(maps.line.data, NULL, 16) == (uintptr_t)page &&
                       strstr(maps.line.data, buffer_string(&wanted));
    }
    munmap(page, 1);
    return is_same;
}

bool provenance_matches(const struct provenance *provenance, const char *path)
{
    struct stat status;
    struct statfs system;

    if (!provenance->inode || stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    if (status.st_ino != provenance->inode)
        return maps_as_recorded(provenance, path);
    /* Overlays and btrfs subvolumes have devices of their own, and a reboot may renumber disks. But every
     * tmpfs counts its inodes from 1, so there an equal number means little. */
    return status.st_dev == provenance->device || (!statfs(path, &system) && system.f_type != TMPFS_MAGIC);
}

bool provenance_contradicts(const struct provenance *provenance, const char *path)
{
    struct statx status;

    if (provenance->origin != ORIGIN_THIS_MACHINE || !provenance->inode || path[0] != '/' ||
        statx(AT_FDCWD, path, 0, STATX_BTIME | STATX_CTIME, &status))
        return false;

    struct statx_timestamp made = status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_ctime;
    return !is_after_recording(provenance, made.tv_sec, made.tv_nsec) &&
           !provenance_matches(provenance, path);
}

bool provenance_predates(const struct provenance *provenance, const char *path)
{
    struct stat status;

    return !stat(path, &status) &&
           is_after_recording(provenance, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool provenance_is_running(const struct provenance *provenance, int pid)
{
    CLEANUP(text_file_close) struct text_file file = { 0 };
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    struct timespec uptime;

    buffer_printf(&path, "/proc/%d/stat", pid);
    if (provenance->origin == ORIGIN_ELSEWHERE || !text_file_open(&file, buffer_string(&path)) ||
        !text_file_next(&file))
        return false;

    const char *name_end = strrchr(file.line.data, ')');
    struct slice fields = slice_from_string(name_end ? name_end + 1 : "");
    uint64_t ticks = 0;
    for (int i = 0; i < FIELDS_BEFORE_START_TIME; i++)
        slice_take_word(&fields);
    clock_gettime(CLOCK_BOOTTIME, &uptime);

    /* Less a second, for what the three roundings may add. */
    return slice_to_number(slice_take_word(&fields), &ticks) &&
           !is_after_recording(provenance,
                               time(NULL) - uptime.tv_sec + (int64_t)ticks / sysconf(_SC_CLK_TCK) - 1, 0);
}

int provenance_inner_pid(int pid)
{
    CLEANUP(text_file_close) struct text_file file = { 0 };
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    uint64_t inner = 0;

    buffer_printf(&path, "/proc/%d/status", pid);
    if (!text_file_open(&file, buffer_string(&path)))
        return pid;
    while (text_file_next(&file)) {
        struct slice line = slice_from_string(file.line.data);

        /* It lists a pid for each namespace, from the outermost. */
        if (slice_starts_with(line, "NSpid:") &&
            slice_to_number(slice_take_last_while(&line, is_digit), &inner))
            return (int)inner;
    }
    return pid;
}
