/* The vote on wide rows under the RBF kernel, from COARSE entries and a bound on their error. */
#ifndef WIDEMARGIN_LEARN_COARSE_VOTE_H
#define WIDEMARGIN_LEARN_COARSE_VOTE_H

#include "learn/decision.h"
#include "learn/support_vectors.h"

struct coarse_vectors;

bool coarse_vote_suits(const struct support_vectors *vectors);

/* Borrows the vectors. */
struct coarse_vectors *coarse_vectors_make(const struct support_vectors *vectors);
void coarse_vectors_free(struct coarse_vectors *coarse); /* accepts NULL */

/* Predicts for rows in the vectors' columns, where the vote suffices. The prediction is NaN if the
 * error might change the winner. See coefficients_by_pair(). */
void coarse_vote_run(const struct coarse_vectors *coarse, const double *by_pair, struct rows rows,
                     const struct answers *answers);

#endif
