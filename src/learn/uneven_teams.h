/* Teams for a few sequences of unequal cost: each of the longest gets ranks of its own, as many as
 * bring it in with the others, and the short ones share the rest. */
#ifndef WIDEMARGIN_SRC_LEARN_UNEVEN_TEAMS_H
#define WIDEMARGIN_SRC_LEARN_UNEVEN_TEAMS_H

#include "learn/sequences.h"

struct team_request {
    const struct sequence *sequences;
    const double *costs; /* on one core */
    size_t count;
    const struct classes *classes;
    size_t ranks;
    size_t smallest, largest; /* team */
    double threads;           /* on each rank */
    double serial_share;      /* of a sequence's cost, which more cores do not shorten */
};

/* Gives the time that the slowest team would take to solve its sequences, in units of their cost.
 */
struct teams plan_uneven_teams(const struct team_request *request, double *time);

#endif
