/* A precomputed kernel must be symmetric, or the problem has no solution to converge to. */
#ifndef WIDEMARGIN_LEARN_SYMMETRY_H
#define WIDEMARGIN_LEARN_SYMMETRY_H

#include "learn/data.h"
#include "parallel/comm.h"

/* Collective. Fails, naming two entries that differ. */
bool check_symmetry(struct comm *comm, const struct training_data *data, struct error *err);

#endif
