/* Stage 2: the problem with HH' in place of K.
 *
 * Smoothing shows which bound most variables end at. Those are held there, and the interior-point
 * method solves for the rest. It takes back any that turn out to be at the wrong bound, so the
 * duality gap at the end is that of the whole problem. */
#ifndef WIDEMARGIN_SOLVER_FACTOR_PROBLEM_H
#define WIDEMARGIN_SOLVER_FACTOR_PROBLEM_H

#include "solver/low_rank.h"
#include "solver/problem.h"

/* Reports progress, and notes in the solution if the caller wants to stop. */
bool keep_going(const struct solver_settings *settings, const struct solver_progress *progress,
                struct solution *solution);

/* Collective. `rows` are the problem's, and the factor's. If approximate, solution->violation is
 * the relative duality gap that was reached.
 *
 * In the iterates that it reports and resumes from, a variable that is held has no multipliers. */
void solve_on_factor(const struct problem *problem, const struct row_list *rows,
                     const struct low_rank *h, const struct solver_settings *settings,
                     struct solution *solution);

#endif
