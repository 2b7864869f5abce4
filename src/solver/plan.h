/* Whether stages 1 and 2 run, and at what rank. The choice rests on counts alone, never on a clock.
 */
#ifndef WIDEMARGIN_SOLVER_PLAN_H
#define WIDEMARGIN_SOLVER_PLAN_H

#include "solver/problem.h"

struct plan {
    size_t capacity;       /* the most columns that the factor may have; 0 skips both stages */
    size_t first_capacity; /* the room that it is given at the first try */
    bool of_data;          /* the linear kernel's factor is the data itself */
    bool automatic;        /* the factor may stop early, or be dropped */
};

/* Collective. For a problem with this many distinct rows on this rank. Fails if the
 * factor that was asked for cannot be had. */
bool plan_make(struct plan *plan, const struct kernel_matrix *matrix, struct comm *comm,
               const struct problem *problem, size_t rows, const struct solver_settings *settings,
               struct error *err);

/* How many columns to add next to a factor of this rank. */
size_t plan_next_block(size_t rank);

struct factor_quality {
    size_t columns;
    double residual; /* the share of K's trace that the factor lacks */
};

/* Whether to add another block, given what the last one did. */
bool plan_wants_more(const struct plan *plan, struct factor_quality before,
                     struct factor_quality now);
bool plan_accepts(const struct plan *plan, double residual);

#endif
