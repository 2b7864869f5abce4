/* One round of the decomposition: choose a working set, solve it in blocks, and update the
 * gradient.
 *
 * Where the kernel is local, the working set comes from separate regions of space. They make blocks
 * that hardly interact, and ranks and threads solve them side by side. Each block keeps its own
 * sums, so the summed step is feasible; an exact line search cuts it back if the blocks did
 * interact. */
#ifndef WIDEMARGIN_SOLVER_ROUND_H
#define WIDEMARGIN_SOLVER_ROUND_H

#include "solver/optimality.h"
#include "solver/working_set.h"

/* The same on every rank. */
struct round_result {
    struct optimality optimality; /* afterwards */
    struct effort effort;
    double best_length;  /* along the summed step: 1 if the blocks do not interact */
    double decrease;     /* of the objective */
    double squared_step; /* the sum of (step x the row's magnitude)^2 */
    double norm_change;  /* of the sum of (b x the row's magnitude)^2 */
};

/* Collective. See select_working_set() for `joined`. */
struct round_result run_round(struct active_set *set, const struct round_plan *plan,
                              uint32_t *joined);

#endif
