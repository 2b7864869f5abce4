/* The memory that a rank may use, under the limits of its host, its job and its process. */
#ifndef WIDEMARGIN_PARALLEL_MEMORY_BUDGET_H
#define WIDEMARGIN_PARALLEL_MEMORY_BUDGET_H

#include <stddef.h>

/* An amount of memory, and the number of cores whose processes share it. */
struct memory_pool {
    double bytes;
    double core_count;
};

/* The host's memory or, if one is smaller, the cgroup's limit or Slurm's allocation on this host.
 * `root` is prefixed to /proc and /sys, and is "" except in tests. */
struct memory_pool find_host_memory_pool(const char *root, int host_rank_count);

/* Bytes that this process can still allocate. */
struct memory_headroom {
    double max_bytes;  /* under every limit */
    double fair_bytes; /* at most that, and in proportion to the cores that it uses */
};

/* `pool` is this rank's part of the host's. The rank runs `thread_count` threads on `core_count`
 * cores, and is going to allocate `reserved_bytes` more. Its present usage is rounded up to a
 * sixteenth of each limit, so that small variations do not change the result. */
struct memory_headroom measure_memory_headroom(struct memory_pool pool, size_t thread_count,
                                               double core_count, double reserved_bytes);

#endif
