/* Class probabilities from those of the pairs, by the second method of Wu, Lin and Weng (JMLR 5,
 * 2004). Only the float64 variants exist. */
#ifndef WIDEMARGIN_LEARN_COUPLING_H
#define WIDEMARGIN_LEARN_COUPLING_H

#include "core/isa.h"

/* LIBSVM's, so that its models give the probabilities that they gave there. */
static const double PAIR_PROBABILITY_FLOOR = 1e-7;

struct coupling_ops {
    /* From one row's decision values, and each pair's sigmoid. */
    void (*couple)(size_t classes, const double *values, const double *a, const double *b,
                   double *probabilities);
};

SIMD_VARIANTS(struct coupling_ops, coupling)

#endif
