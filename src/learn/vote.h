/* The winner of the one-against-one vote, from few of its decision values.
 *
 * The class with the most votes is the one that loses the fewest pairs. If it loses L of them, then
 * every other class is out of the running as soon as it has lost L + 1. So about (L + 2) k of the
 * k (k - 1) / 2 values settle the vote exactly, and L is usually 0 or 1. */
#ifndef WIDEMARGIN_LEARN_VOTE_H
#define WIDEMARGIN_LEARN_VOTE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* The decision value of the classes first < second, or any number of its sign. A positive one votes
 * for the first class. NaN says that the sign is not known. */
typedef double pair_value(void *context, size_t first, size_t second);

static const size_t UNDECIDED = SIZE_MAX;

/* The value, if an error of this size cannot have changed its sign. */
static inline double if_certain(double value, double error)
{
    return fabs(value) > error && isfinite(value) ? value : NAN;
}

/* As predict_vote() on all the values. It is UNDECIDED if an unknown sign might change it. */
size_t vote_winner(size_t classes, pair_value *value, void *context);

#endif
