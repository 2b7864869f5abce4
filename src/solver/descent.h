/* A run of rounds: how each is planned from those before, and whether they are getting anywhere. */
#ifndef WIDEMARGIN_SOLVER_DESCENT_H
#define WIDEMARGIN_SOLVER_DESCENT_H

#include "solver/optimality.h"

enum {
    USUAL_BLOCK = 512 /* variables, whose float32 block fits the second-level cache */
};

struct descent {
    const struct solver_settings *settings;
    size_t memory;     /* the least that any rank has */
    size_t variables;  /* over all ranks */
    size_t workers;    /* threads, over all ranks */
    double steps_each; /* for each member, in the last round */
    bool hard;         /* blocks have been found badly conditioned */
    size_t most_blocks;
    size_t blocks; /* in a round; it falls while they interact, and rises again when they do not */
    double squared_norm; /* the sum of (b x the row's magnitude)^2 */
    double squared_path; /* the same of each round's step, added up */
    size_t rounds, steps;
    bool refining; /* the gradient's noise is only that of the path, and not of all of b */
    bool interrupted;

    bool stalled;
    size_t reviews;
    size_t visits, next_review; /* variables that have been in a working set, each time counting */
    /* Of the objective: in all, since the last review, and between the two before. */
    double decrease, recent_decrease, earlier_decrease;
    size_t failures; /* rounds in a row with a block that nothing could solve */
};

/* Collective. */
struct descent descent_start(const struct active_set *all, const struct solver_settings *settings);

/* The error that rounding in this precision is expected to have left in the gradient, for each unit
 * of a row's magnitude. */
double rounding_noise(const struct descent *descent, const struct kernel_matrix *matrix,
                      enum precision precision);

/* The violation under which the set's gradient says nothing. */
double noise_floor(const struct descent *descent, const struct active_set *set);

/* Collective. Takes a round, of one block from the whole set if it is `global`, and renews the
 * optimality. Returns whether that lowered the objective. `joined` has two entries for each
 * position: see select_working_set().
 */
bool descent_advance(struct descent *descent, struct active_set *set, struct optimality *optimality,
                     double tolerance, bool global, uint32_t *joined);

#endif
