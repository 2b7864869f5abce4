/* Which held variables a step would take to the wrong side: those whose reduced gradient changes
 * sign along it. Ranks agree on the earliest of them from one histogram of the lengths. */
#ifndef WIDEMARGIN_SOLVER_CROSSINGS_H
#define WIDEMARGIN_SOLVER_CROSSINGS_H

#include <stdint.h>

#include "parallel/comm.h"

enum {
    CROSSING_BINS = 64
};

struct crossings {
    double first_length;         /* no variable crosses before this; the step itself has length 1 */
    double count[CROSSING_BINS]; /* over all ranks; higher bins cross earlier */
    int8_t *bin;                 /* per variable, or -1 */
    int lowest_kept;
};

/* Collective. The arrays have an entry for each variable, and hold its reduced gradient before and
 * after the step. */
struct crossings find_crossings(struct comm *comm, size_t count, const bool *undecided,
                                const double *before, const double *after);
void crossings_free(struct crossings *crossings);

/* Keeps about so many of the earliest. A step that goes astray takes far more variables across than
 * are needed to stop it. */
void keep_earliest(struct crossings *crossings, double wanted);

static inline bool crosses(const struct crossings *crossings, size_t variable)
{
    return crossings->bin[variable] >= crossings->lowest_kept;
}

#endif
