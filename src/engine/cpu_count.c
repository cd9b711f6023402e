#include "engine/cpu_count.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/memory.h"

#define MOST_CPUS 8192

static unsigned allowed_by_affinity(void)
{
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];

    return sched_getaffinity(0, sizeof(sets), sets) ? 1 : (unsigned)CPU_COUNT_S(sizeof(sets), sets);
}

/* The number that is word `index` of a file; 0 if there is none, as where it says "max" or "-1". */
static uint64_t read_setting(const char *mount, struct slice group, const char *name, int index)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    char line[64];
    uint64_t number = 0;

    buffer_printf(&path, "%s%.*s/%s", mount, SLICE_ARGS(group), name);
    FILE *file = fopen(buffer_string(&path), "re");
    if (!file)
        return 0;
    if (fgets(line, sizeof(line), file)) {
        struct slice words = slice_trim(slice_from_string(line));

        while (index--)
            slice_take_word(&words);
        slice_to_number(slice_take_word(&words), &number);
    }
    fclose(file);
    return number;
}

static uint64_t allowed_by_group(struct slice group, bool is_version_2)
{
    const char *mount = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    uint64_t quota = read_setting(mount, group, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    uint64_t period =
        read_setting(mount, group, is_version_2 ? "cpu.max" : "cpu.cfs_period_us", is_version_2);

    return quota && period ? (quota + period - 1) / period : UINT_MAX;
}

/* A line of /proc/self/cgroup is ID:CONTROLLERS:PATH. The quota of every group above counts too. */
static uint64_t allowed_by_hierarchy(struct slice line)
{
    slice_take_until(&line, ':');

    struct slice controllers = slice_take_until(&line, ':');
    bool is_version_2 = !controllers.len, has_cpu = is_version_2;
    uint64_t allowed = UINT_MAX;

    while (controllers.len)
        has_cpu |= slice_is(slice_take_until(&controllers, ','), "cpu");
    while (has_cpu) {
        uint64_t here = allowed_by_group(line, is_version_2);
        const char *slash = slice_find_last_byte(line, '/');

        allowed = MIN_OF(allowed, here);
        if (!slash)
            break;
        line = slice_between(line.data, slash);
    }
    return allowed;
}

unsigned cpu_count(void)
{
    uint64_t count = allowed_by_affinity();
    FILE *groups = fopen("/proc/self/cgroup", "re");
    char line[PATH_MAX];

    while (groups && fgets(line, sizeof(line), groups)) {
        uint64_t allowed = allowed_by_hierarchy(slice_trim(slice_from_string(line)));

        count = MIN_OF(count, allowed);
    }
    if (groups)
        fclose(groups);
    return (unsigned)count;
}
