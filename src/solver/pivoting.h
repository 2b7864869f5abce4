/* The way out for a badly conditioned block, where pairwise steps have no bound on their number: a
 * primal active-set method on the float64 matrix, whose cost does not depend on conditioning.
 *
 * The basis is a set of variables whose gradients are all on their group's level. One other
 * variable at a time moves to its best value, while the basis moves with it so as to stay level. A
 * variable that stops inside its bounds joins the basis, and one that is pushed to a bound leaves
 * it. */
#ifndef WIDEMARGIN_SOLVER_PIVOTING_H
#define WIDEMARGIN_SOLVER_PIVOTING_H

#include "core/isa.h"
#include "solver/block.h"

struct pivoting_ops {
    /* As the pairwise method's run(), for a float64 kernel, but it keeps the members' gradients up
     * to date. Returns the number of pivots. */
    size_t (*run)(struct member *members, size_t count, const double *kernel, double tolerance,
                  size_t most);
};

SIMD_VARIANTS(struct pivoting_ops, pivoting)

#endif
