/* The Newton systems of Q = HH' + diag(residual), by the Woodbury identity.
 *
 * The method's gradient holds Hw in place of HH'b. Let D be the barrier plus the residual, A the
 * groups' indicator columns, and v = -level_step. Then step = D^-1 (rhs - H dw - Av), and asking
 * that w + dw = H'(b + step) leaves a system of order rank + groups:
 *
 *     ( diag(I, 0) + [H A]' D^-1 [H A] ) (dw, v) = [H A]' D^-1 rhs + (H'b - w, -shortfall).
 *
 * Ranks sum their shares of it in one allreduce. It is solved for the correction to a guess, the
 * corrector's guess being the predictor's answer. Its right-hand side is exact, so errors in its
 * matrix do not build up, and most of H'D^-1 H can be formed in float32. */
#ifndef WIDEMARGIN_SOLVER_WOODBURY_H
#define WIDEMARGIN_SOLVER_WOODBURY_H

#include "solver/interior_point.h"
#include "solver/undecided.h"

struct woodbury {
    const struct problem *problem;
    const struct row_list *rows;
    const struct low_rank *h;
    bool with_residual;
    bool has_own_w;      /* it began from a good w, and not from H'b */
    bool is_interrupted; /* a Newton system failed for that reason: see core/interrupt.h */
    double gram_error;
    double variable_count; /* over all ranks */
    double *w, *dw;
    double *hw, *h_dw; /* per row: those times H */
    double *inverse;   /* per variable: D^-1 */
    /* Per row: the sums of b + step and of each group's D^-1, then of all D^-1. */
    double *by_row;
    double *projections; /* those times H */
    double *system;      /* the small matrix, and then its Cholesky factor */
    double *message;     /* the small right-hand side, then the matrix's triangle */
};

/* `w` is that of the whole problem to start from, or NULL for H'b. The residual counts only in a
 * start with no variable held, because smoothing chooses those without it. */
struct hessian woodbury_open(struct woodbury *woodbury, const struct undecided *u, const double *w,
                             bool approximate);
void woodbury_close(struct woodbury *woodbury);

/* Collective. mismatch = H'b - w, which each step shrinks. */
void woodbury_mismatch(const struct woodbury *woodbury, const double *b, double *mismatch);

#endif
