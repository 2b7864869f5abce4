/* Choosing a rank's share of a round's working set. Rows are dealt round-robin, so every rank has
 * about the same share of the worst violators and none needs to hear from the others.
 *
 * The very worst violators tend to be alike. Under a local kernel they crowd into one place, where
 * blocks solved side by side would all make the same correction and overshoot; so the set is
 * divided into regions, and each gives its own. Under a smooth kernel a few steps satisfy them all,
 * and the rest of the block is wasted; so while violators are plentiful, only a sample is searched.
 */
#ifndef WIDEMARGIN_SOLVER_SELECTION_H
#define WIDEMARGIN_SOLVER_SELECTION_H

#include "solver/active_set.h"

struct selection_request {
    size_t regions;
    size_t quota;   /* from each region, on this rank */
    uint32_t round; /* from 1; it also moves the regions' borders, and the sample */
    double violation;
    double violator_share; /* of the set, counting those at a bound; 0 searches it all */
};

struct selection {
    size_t count;
    uint32_t *position; /* ascending */
    uint32_t *region;
};

/* Collective. Takes the free variables that joined most recently, and the worst violators in each
 * direction. joined[position] is the round in which it entered the working set, or 0 if it is not
 * there. */
struct selection select_working_set(struct active_set *set, const struct selection_request *request,
                                    uint32_t *joined);
void selection_free(struct selection *selection);

#endif
