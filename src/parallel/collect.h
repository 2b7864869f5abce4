/* Bringing the ranks' timers to rank 0. */
#ifndef WIDEMARGIN_PARALLEL_COLLECT_H
#define WIDEMARGIN_PARALLEL_COLLECT_H

#include "core/timing.h"
#include "parallel/comm.h"

/* Collective, outside every phase. Rank 0 gets the timing, with the texts that this layer knows;
 * the others get a zeroed one. `rows` and `device` are this rank's. */
struct timing timing_collect(struct comm *world, size_t rows, const char *device);

#endif
