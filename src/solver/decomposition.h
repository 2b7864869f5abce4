/* Stage 3: from any feasible point to the tolerance, on the true kernel.
 *
 * Cheap entries take the gradient down to their own noise. Its entries that are then in doubt are
 * recomputed more precisely, and the work goes on among the variables that may still violate. */
#ifndef WIDEMARGIN_SOLVER_DECOMPOSITION_H
#define WIDEMARGIN_SOLVER_DECOMPOSITION_H

#include "solver/problem.h"

/* Collective. Improves solution->b, which is feasible, and fills in the rest of the solution. */
bool solve_by_decomposition(const struct kernel_matrix *matrix, struct comm *comm,
                            const struct problem *problem, const struct solver_settings *settings,
                            struct solution *solution, struct error *err);

#endif
