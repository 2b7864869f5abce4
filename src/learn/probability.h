/* Estimates the parameters that turn decision values into probabilities, as LIBSVM defines them. */
#ifndef WIDEMARGIN_LEARN_PROBABILITY_H
#define WIDEMARGIN_LEARN_PROBABILITY_H

#include "core/model.h"

struct sigmoid {
    double a, b; /* P(positive) = 1 / (1 + exp(a value + b)) */
};

/* Platt's fit to held-out decision values, each counting by its weight. The probability always
 * rises with the value. */
struct sigmoid fit_sigmoid(const double *values, const bool *positive, const double *weights,
                           size_t count);

/* The scale of a Laplace distribution for held-out residuals, without their outliers. */
double fit_laplace_scale(const double *residuals, const double *weights, size_t count);

/* Ten marks from the training rows' values, half on each side of zero. Sorts the values. Returns
 * false if either side has too few. */
bool fit_density_marks(double *values, size_t count, double marks[DENSITY_MARKS]);

#endif
