#include "parallel/system.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/numbers.h"

static FILE *open_process_file(pid_t process, const char *name)
{
    char path[64];
    if (process)
        snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    else
        snprintf(path, sizeof path, "/proc/self/%s", name);
    return fopen(path, "re");
}

bool process_lists(pid_t process, const char *list, bool (*matches)(const char *entry))
{
    FILE *file = open_process_file(process, list);
    if (!file)
        return false;
    char *entry = NULL;
    size_t room = 0;
    bool found = false;
    while (!found && getdelim(&entry, &room, '\0', file) > 0)
        found = matches(entry);
    free(entry);
    fclose(file);
    return found;
}

long process_status(pid_t process, const char *heading)
{
    char text[256];
    FILE *status = open_process_file(process, "status");
    if (!status)
        return 0;
    long number = 0;
    while (fgets(text, sizeof text, status))
        if (strncmp(text, heading, strlen(heading)) == 0)
            number = strtol(text + strlen(heading), NULL, 10);
    fclose(status);
    return number;
}

/* The number in a file's first or second word. Not positive for "max", -1, or no such file. */
static double read_number(const char *folder, const char *name, int word)
{
    char path[2 * PATH_MAX], line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    const char *text = fgets(line, sizeof line, file);
    fclose(file);
    if (text && word == 2)
        text = strchr(line, ' ');
    return text ? (double)strtoll(text, NULL, 10) : 0;
}

static double cpu_limit_in(const char *folder, bool version_1)
{
    double quota = read_number(folder, version_1 ? "cpu.cfs_quota_us" : "cpu.max", 1);
    if (quota <= 0)
        return 0;
    return quota / (version_1 ? read_number(folder, "cpu.cfs_period_us", 1)
                              : read_number(folder, "cpu.max", 2));
}

static double memory_limit_in(const char *folder, bool version_1)
{
    return read_number(folder, version_1 ? "memory.limit_in_bytes" : "memory.max", 1);
}

/* The file is a list of ranges, such as "0-3,8". */
static double count_cpuset(const char *directory, bool version_1)
{
    char path[2 * PATH_MAX], list[4096] = "";
    snprintf(path, sizeof path, "%s/%s", directory,
             version_1 ? "cpuset.effective_cpus" : "cpuset.cpus.effective");
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *next = fgets(list, sizeof list, file);
    fclose(file);
    long core_count = 0;
    while (next && isdigit((unsigned char)*next)) {
        long first = strtol(next, &next, 10);
        core_count += 1 + (*next == '-' ? strtol(next + 1, &next, 10) - first : 0);
        next += *next == ',';
    }
    return (double)core_count;
}

static bool lists(char *controllers, const char *controller)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), controller) == 0)
            return true;
    return false;
}

/* Each line of /proc/self/cgroup is "id:controllers:path"; version 2's names no controllers. */
static double tightest(const char *root, const char *controller,
                       double (*limit_in)(const char *folder, bool version_1))
{
    char folder[PATH_MAX], line[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(folder, "r");
    if (!groups)
        return INFINITY;
    double least = INFINITY;
    while (fgets(line, sizeof line, groups)) {
        char *path = line;
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        bool version_1 = path && *controllers;
        if (!path || (version_1 && !lists(controllers, controller)))
            continue;
        /* Up to the mount's top, which in a container is the container's own group. */
        for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
            *end = '\0';
            snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s%s", root,
                     version_1 ? controller : "", path);
            double limit = limit_in(folder, version_1);
            if (limit > 0)
                least = lesser(least, limit);
        }
    }
    fclose(groups);
    return least;
}

double cgroup_cpu_limit(const char *root)
{
    return tightest(root, "cpu", cpu_limit_in);
}

double cgroup_memory_limit(const char *root)
{
    return tightest(root, "memory", memory_limit_in);
}

double cgroup_cpuset_size(const char *root)
{
    return tightest(root, "cpuset", count_cpuset);
}
