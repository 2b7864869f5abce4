/* Mehrotra's predictor-corrector method for the problem of problem.h, with some matrix Q for K.
 *
 * With multipliers z_l, z_u >= 0 for the bounds and a level per group, it follows the central path
 *
 *     Qb + c - level = z_l - z_u,    (b - lower) z_l = (upper - b) z_u = mu,    mu -> 0.
 *
 * Stage 2 runs it on the factor, over all ranks. */
#ifndef WIDEMARGIN_SOLVER_INTERIOR_POINT_H
#define WIDEMARGIN_SOLVER_INTERIOR_POINT_H

#include "solver/problem.h"

/*     (Q + diag(barrier)) step - level_step[group] = rhs,    sum of step = shortfall, by group. */
struct newton_step {
    const double *barrier; /* NULL if it is as in the last call */
    const double *rhs;
    const double *b;              /* where the step starts */
    double shortfall[MAX_GROUPS]; /* over all ranks */
    double *step;
    double *curve; /* Q step */
    double level_step[MAX_GROUPS];
};

/* All that the method knows of Q. The first two calls are collective. */
struct hessian {
    void *self;
    void (*multiply)(void *self, const double *b, double *out);
    /* False, on all ranks, if the system is not positive definite in float64. */
    bool (*solve)(void *self, struct newton_step *newton);
    /* Says how far along the last solution b has moved. May be NULL. */
    void (*moved)(void *self, double length);
};

/* Arrays have an entry for each variable. */
struct interior_point {
    const struct problem *problem;
    struct comm *comm;
    struct hessian hessian;
    double total_count;
    bool patient;

    double *b, *gradient;
    double level[MAX_GROUPS];
    /* By side: 0 is the lower bound, and 1 the upper. */
    double *slack[2], *multiplier[2];
    double *target[2]; /* of slack x multiplier, in the coming step */
    double *multiplier_step[2];
    int8_t *heading; /* the side that a variable is bound for, or -1 if it looks free */
    double *barrier, *rhs;
    struct newton_step newton;

    double complementarity; /* the sum of slack x multiplier */
    double infeasibility;   /* what the residuals may add to the duality gap */
    double objective;
};

/* Collective. `start` may be NULL. A patient run starts further inside and takes extra correctors.
 * That pays on the long way to a tight gap with many rows, whose iterations then hardly grow with
 * their number. */
void interior_point_open(struct interior_point *ip, const struct problem *problem,
                         struct comm *comm, struct hessian hessian, const struct iterate *start,
                         bool patient);
void interior_point_close(struct interior_point *ip);

/* Collective. One iteration. False if float64 allows no more, and then the point is unchanged. */
bool interior_point_step(struct interior_point *ip);

/* The duality gap. */
double interior_point_gap(const struct interior_point *ip);

/* Collective. The feasible point with the decided variables moved to their bounds. */
void interior_point_snap(const struct interior_point *ip, double *b);

#endif
