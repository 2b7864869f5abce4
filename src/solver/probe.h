/* What a small sample of rows tells about a kernel matrix. */
#ifndef WIDEMARGIN_SOLVER_PROBE_H
#define WIDEMARGIN_SOLVER_PROBE_H

#include "solver/shared_rows.h"

/* Collective. About `count` rows, the same ones on any number of ranks. */
struct shared_rows share_sample(const struct kernel_matrix *matrix, struct comm *comm,
                                size_t count);

/* Collective. Fills in the matrix's `probe`, with the error of COARSE entries if that is asked for.
 * It runs on the host whatever the device. */
void probe_kernel(struct kernel_matrix *matrix, struct comm *comm, bool coarse);

#endif
