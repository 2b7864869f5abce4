/* A problem that fits one block needs no selection, no shrinking and no second precision. */
#ifndef WIDEMARGIN_SOLVER_SMALL_PROBLEM_H
#define WIDEMARGIN_SOLVER_SMALL_PROBLEM_H

#include "solver/problem.h"

/* Tries to solve it in one go, on one rank, from solution->b, which is feasible. Returns false,
 * with b perhaps improved, if the problem is not of that kind or needs more care. */
bool solve_small_problem(const struct kernel_matrix *matrix, struct comm *comm,
                         const struct problem *problem, const struct solver_settings *settings,
                         struct solution *solution);

#endif
