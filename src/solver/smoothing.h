/* Newton's method on a smoothed primal problem, which shows cheaply where most variables end.
 *
 * On the factor, the reduced gradient g = Hw + c - level decides each variable: it is at its lower
 * bound where g > 0, and at its upper where g < 0. Smoothing replaces that step by a ramp,
 *
 *     b(g) = (lower + upper) / 2 - g (upper - lower) / width,    clipped to the bounds,
 *
 * as Huber's loss does to the hinge. Then w = H'b(g) and the groups' sums are the conditions for
 * the minimum of a convex, piecewise quadratic function of w and the levels. With A the groups'
 * indicator columns, its Hessian is
 *
 *     diag(I, 0) + [H A]' diag(upper - lower) [H A] / width,    over the variables on the ramp.
 *
 * So a step costs one product with H, and a change to that matrix for each variable that has come
 * onto the ramp or left it. The ramp narrows until few are on it. */
#ifndef WIDEMARGIN_SOLVER_SMOOTHING_H
#define WIDEMARGIN_SOLVER_SMOOTHING_H

#include "solver/low_rank.h"
#include "solver/problem.h"

struct smoothing {
    const struct problem *problem;
    const struct row_list *rows;
    const struct low_rank *h;
    size_t order; /* the factor's columns and the groups */
    size_t steps, steps_at_width;
    double width, first_width;
    bool is_last_width;
    bool is_interrupted; /* see core/interrupt.h */
    double damping;      /* the weight of the damping matrix in the Hessian */
    double total_count;
    double on_ramp, on_wider_ramp; /* variables, over all ranks */

    double *point, *direction; /* w, and then minus the levels */
    double *b, *reduced;       /* per variable: b(g) and g */
    bool *counted;             /* per variable: whether the Hessian holds it */
    float *draw;               /* per row: uniform, and the sample holds those under its rate */
    double *by_row;            /* the changes in b, in each group's weight, and in all weight */
    double *h_direction;       /* per row */
    double *projections;
    double *message; /* the changes in [H A]'b and in the Hessian's triangle */
    double *system;
    /* On rank 0, which solves for the direction: the sum of all messages, and the damping matrix,
     * which is what about two rows for each column would add to the Hessian. */
    double *totals, *damping_triangle;
};

/* Whether there are enough variables for smoothing to pay. */
bool smoothing_pays(const struct low_rank *h, double total_count);

/* Collective. It works in the caller's `b` and `reduced`. */
void smoothing_open(struct smoothing *s, const struct problem *problem, const struct row_list *rows,
                    const struct low_rank *h, double *b, double *reduced);
void smoothing_close(struct smoothing *s);

enum smoothing_outcome {
    SMOOTHING_GOES_ON,
    SMOOTHING_DONE,
    SMOOTHING_INTERRUPTED, /* the point is that of the previous step */
    SMOOTHING_FAILED,      /* the point says nothing about the optimum */
};

/* Collective. One Newton step. */
enum smoothing_outcome smoothing_step(struct smoothing *s);

/* Brings b up to date, and gives w and the levels. */
void smoothing_conclude(const struct smoothing *s, double *w, double level[MAX_GROUPS]);

#endif
