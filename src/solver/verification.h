/* Bounds on the gradient's errors, and the recomputing of those entries that could decide whether
 * the tolerance is met in float64.
 *
 * A bound is a multiple of the error that independent roundings would leave. The multiple comes
 * from the errors that recomputing finds, in a random sample too, so it covers errors that share a
 * sign. */
#ifndef WIDEMARGIN_SOLVER_VERIFICATION_H
#define WIDEMARGIN_SOLVER_VERIFICATION_H

#include "solver/optimality.h"

struct verification {
    struct active_set *all;
    uint8_t *precision; /* per position: that of its last computation from scratch */
    double *drift;      /* per position: a bound on what updates have added since, for each unit of
                           magnitude */
    double multiple[PRECISION_COUNT];
    bool sampled[PRECISION_COUNT];
    double norm; /* of b, by the rows' magnitudes: the largest that it has had when verified */
};

struct verification verification_make(struct active_set *all);
void verification_free(struct verification *v);

/* The bound at a position. */
double error_bound(const struct verification *v, size_t position);

/* The typical error at a position, for adding in quadrature over many positions. */
double estimate_error(const struct verification *v, size_t position);

/* Collective. Recomputes entries until no error could carry the violation past the tolerance, or
 * further than the gradient now shows it to be. */
void verify(struct verification *v, double norm, double tolerance);

/* Collective. Flags the variables that may be in a violating pair, or bound the level. */
void flag_contenders(const struct verification *v, bool *flags);

/* After rounds on the flagged variables in this precision, which moved b by `net` along a path
 * whose steps add in quadrature to `path`. */
void add_drift(struct verification *v, const bool *flags, enum precision precision, double net,
               double path);

#endif
