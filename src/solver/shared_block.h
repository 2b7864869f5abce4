/* One block's kernel matrix, computed by all the ranks for rank 0. */
#ifndef WIDEMARGIN_SRC_SOLVER_SHARED_BLOCK_H
#define WIDEMARGIN_SRC_SOLVER_SHARED_BLOCK_H

#include "solver/kernel_matrix.h"

/* Collective, for a symmetric kernel in float32 or COARSE. Rank 0 gets what kernel_block() would
 * give, as working memory; the others get NULL. */
float *block_kernel_from_ranks(const struct kernel_matrix *matrix, struct comm *comm,
                               struct rows rows, enum precision precision);

#endif
