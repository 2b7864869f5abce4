/* A round's working set, on its way from the ranks that selected it to those that solve its blocks,
 * and back as a list of moves. */
#ifndef WIDEMARGIN_SOLVER_WORKING_SET_H
#define WIDEMARGIN_SOLVER_WORKING_SET_H

#include "solver/block.h"
#include "solver/selection.h"
#include "solver/shared_terms.h"

struct round_plan {
    size_t blocks;
    size_t regions; /* one for each block, or two: see partition.h */
    size_t block_size;
    size_t solvers; /* blocks that a rank has the memory to solve at once */
    /* For each block: see struct block. */
    double tolerance, reduction;
    bool hard, few_steps;
    size_t most_steps;
    /* For the selection: see struct selection_request. */
    uint32_t round;
    double violation, violator_share;
    const double *level; /* by group */
    double margin;       /* see measure_optimality() */
};

/* A variable that its block has moved. */
struct move {
    uint32_t home;   /* the rank that holds it */
    uint32_t number; /* in that rank's selection */
    double b;
};

struct working_set {
    struct selection own;
    struct member *members;   /* of that selection */
    struct shared_rows held;  /* the members of the blocks that this rank knows */
    uint32_t *moved_rows;     /* among those */
    struct shared_terms step; /* of all the blocks; its notes are their moves */
    struct effort effort;     /* of this rank */
};

/* Collective. See select_working_set() for `joined`. */
struct working_set working_set_select(struct active_set *set, const struct round_plan *plan,
                                      uint32_t *joined);
/* Collective. Finds the moves. */
void working_set_solve(struct working_set *work, const struct active_set *set,
                       const struct round_plan *plan);
void working_set_free(struct working_set *work);

#endif
