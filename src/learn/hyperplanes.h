/* Prediction under a linear kernel, with each pair's vectors summed into one: f(x) = w.x - rho. */
#ifndef WIDEMARGIN_LEARN_HYPERPLANES_H
#define WIDEMARGIN_LEARN_HYPERPLANES_H

#include "learn/decision.h"
#include "learn/support_vectors.h"

/* Whether the kernel is linear, and the weights are not many beside the vectors' own entries. With
 * many classes of sparse or few rows, they are. */
bool hyperplanes_suit(const struct support_vectors *vectors);

/* The weights: for each column, one for each pair. The caller releases them. */
double *hyperplanes_make(const struct support_vectors *vectors);

/* Answers for rows in the vectors' columns. */
void hyperplanes_run(const struct support_vectors *vectors, const double *weights, struct rows rows,
                     const struct answers *answers);

#endif
