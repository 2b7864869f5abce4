/* Rounds on an active set until its violation is small, setting aside what looks settled. */
#ifndef WIDEMARGIN_SOLVER_SHRINKING_H
#define WIDEMARGIN_SOLVER_SHRINKING_H

#include "solver/descent.h"

/* Collective. Returns false if it stopped short of the tolerance: at the noise of the set's
 * precision, stalled, or interrupted. Either way the set's gradient is up to date. */
bool descend(struct descent *descent, struct active_set *set, double tolerance);

#endif
