/* Symmetric positive definite systems, in the lower triangle of a matrix that is stored by rows. */
#ifndef WIDEMARGIN_SOLVER_CHOLESKY_H
#define WIDEMARGIN_SOLVER_CHOLESKY_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces A by L, with A = LL', on all threads. False if A is not positive definite. */
bool cholesky(double *matrix, size_t order);

/* Replaces x by (LL')^-1 x. */
void cholesky_solve(const double *lower, size_t order, double *x);

/* Lists, row after row, the lower triangle of a Gram matrix of order `columns` that has `groups`
 * more rows below it. Those are `borders`, each followed by its entry of a diagonal corner. */
void pack_bordered(size_t columns, size_t groups, const double *gram, const double *borders,
                   const double *corner, double *triangle);

#endif
