/* Stages 1 and 2: the problem on a low-rank factor of K, as a start for the finish or, if
 * approximate, as the answer. */
#ifndef WIDEMARGIN_SOLVER_LOW_RANK_SOLVE_H
#define WIDEMARGIN_SOLVER_LOW_RANK_SOLVE_H

#include "solver/problem.h"

/* Collective. Leaves solution->b as it is where the stages would not pay. */
bool solve_on_low_rank(const struct kernel_matrix *matrix, struct comm *comm,
                       const struct problem *problem, const struct solver_settings *settings,
                       struct solution *solution, struct error *err);

#endif
