#pragma once

/* How many CPUs this process can keep busy, by its affinity and its cgroup's quota. At least 1. */
unsigned cpu_count(void);
