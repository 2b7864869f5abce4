/* One rank's tree of phases, and the clock that is charged to them. */
#ifndef WIDEMARGIN_PARALLEL_TIMERS_H
#define WIDEMARGIN_PARALLEL_TIMERS_H

#include <stdatomic.h>

#include "core/timing.h"

/* Its tally leaves out its children's. */
struct phase {
    const char *name;
    struct tally tally;
    struct phase *parent, *first_child, *next;
};

/* Only `pending` is for other threads than the calling one. */
struct timers {
    struct phase root; /* takes what happens outside every phase */
    struct phase *current;
    double start;
    double charged_until;
    int repeated_depth;
    double barriers, barrier_seconds;
    _Atomic double pending[COUNTER_COUNT]; /* counts that no phase has been given yet */

    double (*transfer_seconds)(void *device); /* or NULL */
    void *device;
    double transfers_charged; /* that counter when it was last read */
};

void timers_start(struct timers *timers);
void timers_free(struct timers *timers);

/* Charges the time since the last charge to the current phase. */
void timers_charge(struct timers *timers, enum activity activity);

/* Charges all that is outstanding: computation, counts, and the device's transfers. */
void timers_settle(struct timers *timers);

#endif
