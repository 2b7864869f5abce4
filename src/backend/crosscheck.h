/* Holds a backend's results against the CPU's. */
#ifndef WIDEMARGIN_BACKEND_CROSSCHECK_H
#define WIDEMARGIN_BACKEND_CROSSCHECK_H

#include "backend/test_problem.h"

/* Runs every operation of the seam on both. Fails if a result differs by more than rounding. */
bool crosscheck(struct backend backend, const struct test_plan *plan, struct error *err);

/* The same for a few small problems, which between them run every GPU kernel in both precisions. */
bool crosscheck_briefly(struct backend backend, struct error *err);

#endif
