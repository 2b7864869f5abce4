/* Long sums of kernels, whose terms lie on all the ranks. Each function returns false, and
 * leaves its output undefined, if it is interrupted (core/interrupt.h). */
#ifndef WIDEMARGIN_SRC_SOLVER_EXPANSION_H
#define WIDEMARGIN_SRC_SOLVER_EXPANSION_H

#include "solver/kernel_matrix.h"

/* Collective. sums[i] += f(target i), where f is the sum of all ranks' expansions, whose rows need
 * not ascend. Entries below `negligible` may be left out. */
[[nodiscard]] bool add_expansion(const struct kernel_matrix *matrix, struct comm *comm,
                                 const struct expansion *f, struct rows targets,
                                 enum precision precision, double negligible, double *sums);

/* Collective. values[k] = f(local row rows[k]), in float64. */
[[nodiscard]] bool evaluate_expansion(const struct kernel_matrix *matrix, struct comm *comm,
                                      const struct expansion *f, const uint32_t *rows, size_t count,
                                      double *values);

#endif
