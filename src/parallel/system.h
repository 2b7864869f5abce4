/* What Linux says of a process, and of the limits that a container or a scheduler puts on it. */
#ifndef WIDEMARGIN_PARALLEL_SYSTEM_H
#define WIDEMARGIN_PARALLEL_SYSTEM_H

#include <stdbool.h>
#include <sys/types.h>

/* For these two, process 0 is the caller's own. */

/* Whether an entry of a process's "cmdline" or "environ" matches. */
bool process_lists(pid_t process, const char *list, bool (*matches)(const char *entry));

/* The number after a heading such as "PPid:" in /proc/PID/status, or 0. */
long process_status(pid_t process, const char *heading);

/* The tightest over the process's control group and those above it, in either version of cgroups;
 * infinite if there is none. `root` is prefixed to /proc and /sys, and is "" except in tests. */
double cgroup_cpu_limit(const char *root);    /* in cores */
double cgroup_cpuset_size(const char *root);  /* likewise */
double cgroup_memory_limit(const char *root); /* in bytes */

#endif
