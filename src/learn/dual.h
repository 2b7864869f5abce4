/* The five formulations as the solver's one problem. With u_i a row's weight, and y_i its label or,
 * for classes, +1 in the pair's first and -1 in its second:
 *
 *                 b                c               bounds on |b|   sums
 *     C-SVC       y alpha          -y              C u             0
 *     nu-SVC      y alpha          0               u               +-nu sum(u) / 2, by class
 *     one-class   alpha            0               u               nu sum(u)
 *     epsilon-SVR alpha, -alpha*   +-epsilon - y   C u             0
 *     nu-SVR      alpha, -alpha*   -y              C u             +-C nu sum(u) / 2, by sign */
#ifndef WIDEMARGIN_LEARN_DUAL_H
#define WIDEMARGIN_LEARN_DUAL_H

#include "core/settings.h"
#include "learn/training_set.h"
#include "solver/problem.h"

struct dual {
    wm_formulation formulation;
    const double *point; /* borrowed, by axis */
    size_t rows;         /* on this rank */
    size_t per_row;      /* variables, which are adjacent */
    double capacity[2];  /* over all ranks, the sum of the bounds of each sign: positive first */
    struct problem problem;
};

/* Collective. Poses the problem on these rows of the set, of which those of `first_class` are
 * the positive ones. */
void dual_pose(struct dual *dual, struct comm *comm, const struct training_set *set,
               struct rows rows, uint32_t first_class, wm_formulation formulation,
               const double point[WM_PARAMETERS]);
void dual_free(struct dual *dual);

/* For an infinite C the problem is posed with a C of 1. */
bool dual_is_hard(const struct dual *dual);
void dual_scale_bounds(struct dual *dual, double factor);
void dual_set_sums(struct dual *dual, double nu);

/* Whether a solution of nu-SVC shows that there is a margin. */
bool dual_has_margin(const struct solution *solution);

/* Whether a fold has left it without a class, or without rows. */
bool dual_is_one_sided(const struct dual *dual);

/* Collective. Brings the solution's expansion to LIBSVM's scale, so that the decision function is
 * f - rho. Returns false if there is no such scale, because nu-SVC found no margin. */
bool dual_conclude(const struct dual *dual, struct comm *comm, struct solution *solution,
                   wm_summary *summary);

#endif
