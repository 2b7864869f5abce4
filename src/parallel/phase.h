/* Timers. Every second of a run is charged to the current phase, as computation, communication
 * (moving data) or synchronization (waiting for slower ranks). */
#ifndef WIDEMARGIN_PARALLEL_PHASE_H
#define WIDEMARGIN_PARALLEL_PHASE_H

#include "core/timing.h"
#include "parallel/comm.h"

/* Phases nest, and one entered again under the same parent adds to its totals. Every rank of the
 * handle enters the same phases, but no message is sent. The name must outlive the handle. */
void phase_begin(struct comm *comm, const char *name);
void phase_end(struct comm *comm);

/* Adds this rank's work to the current phase. Safe from any thread. */
void phase_count(struct comm *comm, enum counter counter, double amount);

/* Brackets work that more ranks would not shorten: every rank repeats it, or waits while one does
 * it. It holds no collective. */
void repeated_begin(struct comm *comm);
void repeated_end(struct comm *comm);

/* Seconds since the context was made. */
double comm_seconds(const struct comm *comm);

#endif
