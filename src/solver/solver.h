/* The three stages, from a problem to its solution. */
#ifndef WIDEMARGIN_SOLVER_SOLVER_H
#define WIDEMARGIN_SOLVER_SOLVER_H

#include "solver/problem.h"

/* Collective. Uses all the rank's threads, or one if called from within a parallel loop. Fails,
 * on every rank and with nothing to free, if the memory cannot hold what the settings ask for or
 * float64 cannot reach the tolerance. Opens the phases "factor", "interior_point" and "finish". */
bool solve(const struct kernel_matrix *matrix, struct comm *comm, const struct problem *problem,
           const struct solver_settings *settings, struct solution *solution, struct error *err);

#endif
