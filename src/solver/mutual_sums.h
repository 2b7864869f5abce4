/* Sums whose targets are mostly their own terms. The kernel is symmetric, so an entry between two
 * such rows serves both. */
#ifndef WIDEMARGIN_SOLVER_MUTUAL_SUMS_H
#define WIDEMARGIN_SOLVER_MUTUAL_SUMS_H

#include "solver/expansion.h"

/* Collective. Whether the entries are dear enough, and the targets many enough, for that to pay. */
bool suits_mutual_sums(const struct kernel_matrix *matrix, struct comm *comm,
                       const struct expansion *f, struct rows targets, enum precision precision);

/* Collective. Takes the terms that are also targets out of f, and adds them to all the sums. */
[[nodiscard]] bool add_mutual_terms(const struct kernel_matrix *matrix, struct comm *comm,
                                    struct expansion *f, struct rows targets,
                                    enum precision precision, double *sums);

#endif
