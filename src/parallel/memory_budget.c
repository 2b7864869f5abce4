#include "parallel/memory_budget.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/numbers.h"
#include "parallel/system.h"

static constexpr double MEGABYTE = 1 << 20;
static constexpr double USAGE_STEPS_PER_LIMIT = 16;
/* A rank whose data exceeds its fair share still gets this much, if its limits allow. */
static constexpr double MIN_FAIR_BYTES = 512 * MEGABYTE;
/* A thread maps a stack and a malloc arena, which count against ulimit -v before they are used. */
static constexpr double THREAD_ADDRESS_BYTES = (8 + 64) * MEGABYTE;

/* Returns 0 if the variable is not set. */
static double read_environment_number(const char *name)
{
    const char *text = getenv(name);
    return text ? (double)strtoll(text, nullptr, 10) : 0;
}

/* Slurm exports --mem and --mem-per-cpu in megabytes, whether or not a cgroup enforces them. A
 * value of 0 requests the whole node. */
static double get_slurm_memory_limit(double cpu_count)
{
    double megabytes = read_environment_number("SLURM_MEM_PER_NODE");
    if (megabytes <= 0)
        megabytes = read_environment_number("SLURM_MEM_PER_CPU") * cpu_count;
    return megabytes > 0 ? megabytes * MEGABYTE : INFINITY;
}

struct memory_pool find_host_memory_pool(const char *root, int host_rank_count)
{
    struct memory_pool host = {(double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
                               (double)sysconf(_SC_NPROCESSORS_ONLN)};
    double slurm_cpu_count = read_environment_number("SLURM_CPUS_ON_NODE");
    double task_cpu_count = greater(read_environment_number("SLURM_CPUS_PER_TASK"), 1);
    double job_bytes =
        lesser(cgroup_memory_limit(root),
               get_slurm_memory_limit(slurm_cpu_count > 0 ? slurm_cpu_count
                                                          : task_cpu_count * host_rank_count));
    if (job_bytes >= host.bytes)
        return host;
    double job_core_count = slurm_cpu_count > 0
                                ? slurm_cpu_count
                                : lesser(cgroup_cpuset_size(root), ceil(cgroup_cpu_limit(root)));
    return (struct memory_pool){job_bytes, lesser(job_core_count, host.core_count)};
}

/* `status_key` names the field of /proc/self/status that counts against `limit`. */
static double subtract_usage(double limit, const char *status_key, double reserved_bytes)
{
    if (isinf(limit))
        return limit;
    double step = limit / USAGE_STEPS_PER_LIMIT;
    double usage = 1024 * (double)process_status(0, status_key) + reserved_bytes;
    return greater(limit - step * ceil(usage / step), 0);
}

static double get_resource_limit(int resource)
{
    struct rlimit limit;
    bool is_limited = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_limited ? (double)limit.rlim_cur : INFINITY;
}

struct memory_headroom measure_memory_headroom(struct memory_pool pool, size_t thread_count,
                                               double core_count, double reserved_bytes)
{
    double address_bytes =
        lesser(subtract_usage(get_resource_limit(RLIMIT_AS), "VmSize:", reserved_bytes),
               subtract_usage(get_resource_limit(RLIMIT_DATA), "VmData:", reserved_bytes));
    address_bytes = greater(address_bytes - (double)(thread_count - 1) * THREAD_ADDRESS_BYTES,
                            address_bytes / 2);
    double resident_bytes = subtract_usage(pool.bytes, "RssAnon:", reserved_bytes);
    double max_bytes = lesser(resident_bytes, address_bytes);

    double core_fraction = lesser(lesser((double)thread_count, core_count) / pool.core_count, 1);
    double fair_bytes =
        core_fraction == 1 ? resident_bytes
                           : subtract_usage(core_fraction * pool.bytes, "RssAnon:", reserved_bytes);
    return (struct memory_headroom){max_bytes,
                                    lesser(greater(fair_bytes, MIN_FAIR_BYTES), max_bytes)};
}
