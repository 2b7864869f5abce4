/* The inside of a handle, for the files of this folder. */
#ifndef WIDEMARGIN_PARALLEL_HANDLE_H
#define WIDEMARGIN_PARALLEL_HANDLE_H

#include <limits.h>

#include "parallel/comm.h"
#include "parallel/timers.h"

/* What all the handles of one context share. */
struct process {
    char host_name[HOST_NAME_MAX + 1];
    int host_rank, host_size;
    double cores;
    struct memory_pool memory_pool;
    uint64_t run_id;
    lone_failure_handler *on_lone_failure; /* NULL while collectives begin with a barrier */
    struct device_hooks device;            /* zeroed without one */
    struct timers timers;
};

struct comm {
    struct transport transport;
    struct process *process;
    bool owns_process, has_phases;
    bool failure_is_known; /* to all its ranks, which are unwinding */
    /* This rank's nanoseconds in the last barrier and in the exchange after it, and their phase. */
    int64_t last_barrier, last_exchange;
    struct phase *last_phase;
};

#endif
