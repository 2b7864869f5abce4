/* Questions about the margin that take several solutions to answer. */
#ifndef WIDEMARGIN_LEARN_MARGIN_H
#define WIDEMARGIN_LEARN_MARGIN_H

#include "learn/dual.h"

/* Collective. As solve(), for an infinite C. It raises a finite one until no variable is held at
 * its bound, and fails if the margin has by then been shown to be too thin for float64. */
bool solve_hard_margin(struct dual *dual, const struct kernel_matrix *matrix, struct comm *comm,
                       struct solver_settings settings, struct solution *solution,
                       struct error *err);

/* Collective. For a nu-SVC that has no margin: about the least nu up to `max_nu` that gives one, or
 * INFINITY if none does. It leaves the problem posed with some other nu. */
double least_nu_with_margin(struct dual *dual, const struct kernel_matrix *matrix,
                            struct comm *comm, double max_nu, struct solver_settings settings);

#endif
