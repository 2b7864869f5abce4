/* Timing one collective by itself, and checking what it delivers. */
#ifndef WIDEMARGIN_PARALLEL_BENCHMARK_H
#define WIDEMARGIN_PARALLEL_BENCHMARK_H

#include "parallel/comm.h"

enum collective {
    COLLECTIVE_BARRIER,
    COLLECTIVE_BROADCAST,
    COLLECTIVE_REDUCE,
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_SCATTER,
    COLLECTIVE_GATHER,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_ALLTOALL,
};

extern const char *const collective_names[]; /* in that order, and ended by NULL */

static inline bool collective_reduces(enum collective collective)
{
    return collective == COLLECTIVE_REDUCE || collective == COLLECTIVE_ALLREDUCE;
}

/* The root, where there is one, is rank 0. */
struct benchmark {
    enum collective collective;
    enum element type;
    enum reduction operation;
    size_t bytes; /* of the larger buffer; rounded up to whole elements for every rank */
    size_t repeats;
    bool in_place;
    lone_failure_handler *on_lone_failure; /* since the timed calls have no barrier */
};

/* A call's latency is that of its slowest rank. */
struct benchmark_result {
    size_t bytes;
    double min_seconds, median_seconds, p99_seconds;
    /* At the median. It counts what the busiest link must carry, so that it can be compared with a
     * link's speed on any number of ranks. */
    double bus_bytes_per_second;
    size_t wrong_elements; /* over all ranks */
};

/* Collective. */
struct benchmark_result benchmark_run(struct comm *comm, const struct benchmark *benchmark);

#endif
