/* Some of a rank's variables, with their gradient kept up to date. The finish nests these sets: it
 * works on a subset for a while, and then brings the variables that it set aside up to date. */
#ifndef WIDEMARGIN_SOLVER_ACTIVE_SET_H
#define WIDEMARGIN_SOLVER_ACTIVE_SET_H

#include "solver/extremes.h"
#include "solver/problem.h"
#include "solver/shared_terms.h"

/* What all the nested sets share. */
struct dual_state {
    const struct kernel_matrix *matrix;
    struct comm *comm;
    const struct problem *problem;
    double *b;
    double skip_allowance; /* for the float64 gradient's error from entries left out, all told */
    size_t skips;          /* sums that have drawn on it */
    bool short_lived; /* the rounds are not yet many enough to repay a linear kernel's columns */
    bool is_gradient_stale; /* an update was interrupted, so the sets' gradients are not b's */
};

/* A variable's state, in bits. */
enum {
    CAN_RISE = 1,
    CAN_FALL = 2,
    IS_FREE = CAN_RISE | CAN_FALL,
    IN_SECOND_GROUP = 4,
    STATE_COUNT = 8,
};

/* Arrays have an entry for each position in the set. Positions are in spatial order. */
struct active_set {
    struct dual_state *dual;
    enum precision precision; /* of the entries that update the gradient */
    size_t count;
    size_t total; /* over all ranks */
    uint32_t *variable;
    uint8_t *state;
    double *gradient;
    uint32_t *parent_position;
    double *entry_b; /* b when the set was made */
    struct row_list rows;
    struct targets *targets; /* NULL until needed */
    uint32_t *quantiles;     /* of the leaves over all ranks; NULL until a selection needs them */
};

static inline int group_in(uint8_t state)
{
    return (state & IN_SECOND_GROUP) != 0;
}

static inline uint8_t state_at(double b, double lower, double upper, int group)
{
    return (b < upper ? CAN_RISE : 0) | (b > lower ? CAN_FALL : 0) | (group ? IN_SECOND_GROUP : 0);
}

static inline double magnitude_at(const struct active_set *set, size_t position)
{
    return set->dual->matrix->magnitude[set->rows.row[set->rows.slot[position]]];
}

/* Collective. All the variables; their gradient is computed from b. */
struct active_set active_set_of_all(struct dual_state *dual, enum precision precision);
/* Collective. The positions whose flag equals `wanted`. */
struct active_set active_subset(const struct active_set *set, const bool *flags, bool wanted,
                                enum precision precision);
void active_set_free(struct active_set *set);
/* Gives up the memory that only its rounds need, for a subset to use. */
void active_set_rest(struct active_set *set);

/* Collective. Computes the gradient afresh from the b of `all`. */
void active_set_recompute(struct active_set *set, const struct active_set *all);
/* Copies a subset's gradient and states to its parent. */
void active_set_store(const struct active_set *subset, struct active_set *parent);
/* Collective. Ends work on the subset of flagged positions: stores it, updates the rest of the
 * parent for all that it moved, and frees it. */
void active_set_absorb(struct active_set *parent, struct active_set *subset, const bool *flags);

/* The terms' sum at each of the set's rows. The caller frees it. */
double *active_set_sums(struct active_set *set, const struct shared_terms *terms);
/* gradient += scale x sums. */
void active_set_add(struct active_set *set, const double *sums, double scale);

#endif
