/* Sharing a host's cores among its ranks. */
#ifndef WIDEMARGIN_PARALLEL_CORES_H
#define WIDEMARGIN_PARALLEL_CORES_H

#include <sched.h>
#include <stdbool.h>

struct binding {
    cpu_set_t given;   /* where the rank was started */
    cpu_set_t allowed; /* more than that only if Open MPI bound it without being asked */
};

struct core_share {
    double cores;
    int threads;
    bool widen; /* run on the allowed cores, not just the given ones */
};

/* One rank's share, from the bindings of all the host's ranks. `requested` threads, if not 0, are
 * granted up to MAX_THREADS; `limit` is the host's CPU quota, in cores. */
struct core_share core_share(const struct binding *bindings, int ranks, int rank, int requested,
                             double limit);

/* The threads for a share of the cores: at least 1, and at most MAX_THREADS. */
int threads_for(double cores);

/* The cores that this thread may run on, and the others of the process if OpenMP has bound it. */
struct binding current_binding(void);

/* `asked`, unless that is 0; then the number in OMP_NUM_THREADS, by which schedulers and Python's
 * workers limit every numerical library; or else 0. */
int requested_threads(int asked);

#endif
