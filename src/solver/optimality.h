/* How far an active set is from optimal. All collective. */
#ifndef WIDEMARGIN_SOLVER_OPTIMALITY_H
#define WIDEMARGIN_SOLVER_OPTIMALITY_H

#include "solver/active_set.h"

/* A variable's excess is how far its gradient lies on the wrong side of its group's level; it is
 * negative for one that is content at its bound. The violation, which is a maximum, says when to
 * stop, but one stray variable can hold it up. The excesses show how the bulk is doing. */
struct optimality {
    struct extremes extremes;
    double violation;
    double level[MAX_GROUPS]; /* the free variables' mean gradient, or else the extremes' middle */
    double total_excess;      /* the 2-norm of the positive excesses */
    double typical_excess;    /* their root mean square */
    double bounded_violators; /* how many of them are at a bound */
    double free_count;
    double unsettled; /* how many have an excess of at least minus the margin */
};

struct optimality measure_optimality(const struct active_set *set, double margin);

enum {
    RIDERS = 8
};

/* The same. Its first exchange also sums these numbers over the ranks, which saves them their own.
 */
struct optimality measure_optimality_and_sum(const struct active_set *set, double margin,
                                             double riders[RIDERS]);

/* Flags the variables whose excess is at least minus the typical, and returns their number over all
 * ranks. */
size_t flag_unsettled(const struct active_set *set, const struct optimality *optimality,
                      bool *flags);

#endif
