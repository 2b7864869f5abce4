/* The Cholesky factor of a changing set of a block's variables, for pivoting.simd.c.
 *
 * It factors M = K + shift [same group] as R'R. On steps that keep the sums M acts as K does, and
 * it is definite wherever K is on those steps. The forward solutions R'^-1 1_g, for each group's
 * indicator, are kept with it. */
#ifndef WIDEMARGIN_SOLVER_BASIS_H
#define WIDEMARGIN_SOLVER_BASIS_H

#include "core/simd.h"
#include "solver/problem.h"

struct basis {
    size_t count, stride;
    uint32_t *member;
    double *r; /* upper triangular, by rows */
    double *indicator[MAX_GROUPS];
    double *spare;
};

#define basis_make SIMD_NAME(basis_make)
#define basis_free SIMD_NAME(basis_free)
#define basis_forward SIMD_NAME(basis_forward)
#define basis_backward SIMD_NAME(basis_backward)
#define basis_append SIMD_NAME(basis_append)
#define basis_remove SIMD_NAME(basis_remove)

struct basis basis_make(size_t capacity);
void basis_free(struct basis *basis);

void basis_forward(const struct basis *basis, double *x);  /* x = R'^-1 x */
void basis_backward(const struct basis *basis, double *x); /* x = R^-1 x */

/* `column` is the forward solution of the member's column of M, and `pivot` R's new diagonal entry.
 */
void basis_append(struct basis *basis, uint32_t member, size_t group, const double *column,
                  double pivot);

/* Also turns a forward solution into that of the same vector without its entry at this place. */
void basis_remove(struct basis *basis, size_t place, double *column);

#endif
