/* Sharing a host's cores and memory, on hosts that the test describes. */
#include <ftw.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "check.h"
#include "core/runtime.h"
#include "parallel/cores.h"
#include "parallel/memory_budget.h"
#include "parallel/system.h"

enum {
    MAX_RANKS = 32,
};

static cpu_set_t cores(int first, int count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int core = first; core < first + count; core++)
        CPU_SET(core, &set);
    return set;
}

/* A host of 16 cores, whose ranks are bound in turn to groups of `group` cores. */
struct host_job {
    int ranks, group;
    bool user_bound;
    int requested;
    double quota;
};

static void check_share(struct host_job job, int threads, bool widen)
{
    struct binding bindings[MAX_RANKS];
    for (int r = 0; r < job.ranks; r++) {
        bindings[r].given = cores(r * job.group % 16, job.group);
        bindings[r].allowed = job.user_bound ? bindings[r].given : cores(0, 16);
    }
    for (int r = 0; r < job.ranks; r++) {
        struct core_share share =
            core_share(bindings, job.ranks, r, job.requested, job.quota ? job.quota : INFINITY);
        CHECK(share.threads == threads && share.widen == widen,
              "rank %d of %d in groups of %d: %d threads, widen %d", r, job.ranks, job.group,
              share.threads, share.widen);
    }
}

static void a_rank_has_no_more_threads_than_blas_can_serve(void)
{
    struct binding large[] = {{cores(0, 384), cores(0, 384)}};
    CHECK(core_share(large, 1, 0, 0, INFINITY).threads == 64, "by the cores");
    CHECK(core_share(large, 1, 0, 100000, INFINITY).threads == 64, "by OMP_NUM_THREADS");
}

static void default_bindings_idle_no_cores(void)
{
    check_share((struct host_job){.ranks = 1, .group = 1}, 16, true);
    check_share((struct host_job){.ranks = 2, .group = 1}, 8, true);
    check_share((struct host_job){.ranks = 3, .group = 8}, 5, true);
    check_share((struct host_job){.ranks = 2, .group = 1, .requested = 4}, 4, true);
    check_share((struct host_job){.ranks = 2, .group = 1, .requested = 1}, 1, true);
}

static void bindings_that_suffice_are_kept(void)
{
    check_share((struct host_job){.ranks = 4, .group = 8}, 4, false);
    check_share((struct host_job){.ranks = 16, .group = 1}, 1, false);
    check_share((struct host_job){.ranks = 2, .group = 8, .requested = 1}, 1, false);
    check_share((struct host_job){.ranks = 5, .group = 16}, 3, false);
    check_share((struct host_job){.ranks = 2, .group = 1, .user_bound = true}, 1, false);
    check_share((struct host_job){.ranks = 2, .group = 4, .user_bound = true}, 4, false);
}

static void ranks_share_a_quota_and_get_at_least_one_thread(void)
{
    check_share((struct host_job){.ranks = 1, .group = 16, .quota = 2.5}, 3, false);
    check_share((struct host_job){.ranks = 2, .group = 16, .quota = 4}, 2, false);
    check_share((struct host_job){.ranks = 4, .group = 16, .quota = 1}, 1, false);
    check_share((struct host_job){.ranks = 32, .group = 16}, 1, true);
}

static char root[] = "/tmp/widemargin-host-XXXXXX";

static void write_file(const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    FILE *file = fopen(path, "w");
    REQUIRE(file, "cannot write %s", path);
    fputs(text, file);
    fclose(file);
}

static void check_limits(double cpu, double memory)
{
    CHECK(cgroup_cpu_limit(root) == cpu, "%g cores", cgroup_cpu_limit(root));
    CHECK(cgroup_memory_limit(root) == memory, "%g bytes", cgroup_memory_limit(root));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static void the_tightest_control_group_counts(void)
{
    REQUIRE(mkdtemp(root), "cannot make %s", root);
    check_limits(INFINITY, INFINITY);

    write_file("/proc/self/cgroup", "0::/job/step\n");
    write_file("/sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    write_file("/sys/fs/cgroup/job/step/memory.max", "max\n");
    check_limits(INFINITY, INFINITY);
    write_file("/sys/fs/cgroup/job/cpu.max", "150000 100000\n");
    write_file("/sys/fs/cgroup/job/memory.max", "8000000000\n");
    write_file("/sys/fs/cgroup/memory.max", "5000000000\n");
    check_limits(1.5, 5e9);

    /* Version 1 in a container, which sees its own group at the top of the mount. */
    write_file("/proc/self/cgroup", "5:cpuset:/job\n4:memory:/box/1\n2:cpu,cpuacct:/box/1\n");
    write_file("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    write_file("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    write_file("/sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000\n");
    check_limits(INFINITY, 1e6);
    write_file("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    check_limits(4, 1e6);

    /* The limit is for the cpuset's cores, and Slurm's may be lower. */
    write_file("/sys/fs/cgroup/cpuset/job/cpuset.effective_cpus", "0-2,7,10-11\n");
    CHECK(cgroup_cpuset_size(root) == 6, "%g cores", cgroup_cpuset_size(root));
    write_file("/sys/fs/cgroup/cpuset/job/cpuset.effective_cpus", "5\n");
    write_file("/sys/fs/cgroup/memory/memory.limit_in_bytes", "8388608\n");
    unsetenv("SLURM_MEM_PER_NODE");
    unsetenv("SLURM_MEM_PER_CPU");
    unsetenv("SLURM_CPUS_ON_NODE");
    struct memory_pool pool = find_host_memory_pool(root, 1);
    CHECK(pool.bytes == 8 << 20 && pool.core_count == 1, "%g bytes, %g cores", pool.bytes,
          pool.core_count);
    setenv("SLURM_MEM_PER_CPU", "2", true);
    setenv("SLURM_CPUS_ON_NODE", "3", true);
    CHECK(find_host_memory_pool(root, 1).bytes == 6 << 20, "--mem-per-cpu is ignored");
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void bound_process_gets_fraction_of_memory(void)
{
    const double gigabyte = 1 << 30;
    struct memory_pool pool = {1024 * gigabyte, 16};
    struct memory_headroom whole = measure_memory_headroom(pool, 16, 16, 0);
    struct memory_headroom bound = measure_memory_headroom(pool, 2, 2, 0);
    struct memory_headroom loaded = measure_memory_headroom(pool, 2, 2, 500 * gigabyte);
    CHECK(whole.fair_bytes == 960 * gigabyte, "%g GB", whole.fair_bytes / gigabyte);
    CHECK(bound.fair_bytes == 120 * gigabyte && bound.max_bytes == whole.max_bytes, "%g GB",
          bound.fair_bytes / gigabyte);
    CHECK(loaded.max_bytes == 512 * gigabyte && loaded.fair_bytes == gigabyte / 2, "%g GB",
          loaded.max_bytes / gigabyte);
}

int main(void)
{
    RUN(a_rank_has_no_more_threads_than_blas_can_serve);
    RUN(default_bindings_idle_no_cores);
    RUN(bindings_that_suffice_are_kept);
    RUN(ranks_share_a_quota_and_get_at_least_one_thread);
    RUN(the_tightest_control_group_counts);
    RUN(bound_process_gets_fraction_of_memory);
    return check_status();
}
